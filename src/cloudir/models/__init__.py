"""Items to answers: prompts, backends, baselines and ranking."""
