"""Scores to statistics."""
