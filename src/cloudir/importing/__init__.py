"""Reports in, from a team's own files."""
