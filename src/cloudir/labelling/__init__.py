"""Find the fields of a report."""
