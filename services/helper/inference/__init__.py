"""What follows from the answers, by rules and by the transitivity of links."""
