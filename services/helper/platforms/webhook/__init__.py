"""A platform of the user's own, which leases batches and reports answers through signed webhooks."""
