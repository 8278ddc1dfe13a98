"""How messages get from one service to another."""
