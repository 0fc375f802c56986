"""What models are asked: questions, prompts, examples and baselines."""
