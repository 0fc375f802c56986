"""CloudIR-Bench's label files: one for each source, mapping an incident's id to its fields."""

from cloudir.annotation.paper.export import export_paper

__all__ = ["export_paper"]
