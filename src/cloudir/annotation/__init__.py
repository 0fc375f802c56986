"""People's labels and verdicts: the queue, consensus, agreement and the paper's format."""
