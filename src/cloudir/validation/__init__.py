"""Great Expectations at the boundaries between steps."""
