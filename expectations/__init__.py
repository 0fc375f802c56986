"""Great Expectations suites, as package data."""
