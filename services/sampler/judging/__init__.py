"""A language model, or a function, that predicts what people will answer."""
