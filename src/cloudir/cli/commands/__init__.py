"""A module a command; the command line finds them by itself."""
