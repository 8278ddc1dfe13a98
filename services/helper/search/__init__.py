"""Which question of an inference graph to ask next."""
