"""From people's votes to one decision for each question."""
