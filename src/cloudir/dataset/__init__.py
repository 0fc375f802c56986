"""Labels to items: events, inputs and references."""
