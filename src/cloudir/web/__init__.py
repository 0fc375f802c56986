"""The annotation web app."""
