"""CloudIR-Bench's label files: one for each source, mapping an incident's id to its fields."""
