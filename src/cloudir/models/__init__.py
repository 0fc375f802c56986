"""How models are called: backends, the budget and paid requests. It knows nothing of items."""
