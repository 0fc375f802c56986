"""Import a team's own postmortems from tables and documents."""
