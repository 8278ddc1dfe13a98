"""When an audit may stop, and an interval that holds there."""
