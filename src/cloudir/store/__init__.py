"""The DuckDB store: a private live file for the steps, and a snapshot for people."""
