"""Labels that people already have: reading them, finding their triples, and bringing them into an audit."""
