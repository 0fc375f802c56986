-- Where a model's setup leaves the protocol: its number of answers, and the tasks whose prompts are its own.
ALTER TABLE internal.setups ADD COLUMN own_answers INTEGER;
ALTER TABLE internal.setups ADD COLUMN own_prompts TEXT[];
