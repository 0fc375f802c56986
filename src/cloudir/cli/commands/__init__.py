"""A module a command; each is found and imported when the command line starts."""
