"""SQL as package data: migrations, views and the steps' statements."""
