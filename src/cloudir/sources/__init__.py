"""Reports in: find and fetch documents, and parse them into incidents."""
