"""Ways in for people who have no invitation: panels, signed webhooks and Label Studio."""
