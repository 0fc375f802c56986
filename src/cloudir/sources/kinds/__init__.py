"""The kinds of status site. A module here is a `Kind`, under its file's name."""
