"""Text processing that knows nothing of incidents: sentences, ROUGE-L and pretrained models."""
