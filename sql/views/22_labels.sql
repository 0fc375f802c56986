-- The best current label of an event, with the paper's fields in the report's own words.
-- source: The source's name.
-- incident_id: The event's first post.
-- tier: auto (the default labeller), model, single (one person, a table or a sheet) or consensus.
-- author: Who or what made the label.
-- confidence: The labeller's confidence from 0 to 1; NULL for people.
-- version: The version of the default labeller, or of a model and its prompts; empty for people.
-- summary: What happened.
-- impact: Who and what was affected.
-- root_cause: Why it happened.
-- mitigation: What was done to end it.
-- prevention: What will be done to keep it from coming back.
-- diagnosis: How a customer could tell that they were affected.
-- workaround: What a customer could do meanwhile.
CREATE OR REPLACE VIEW labels AS
SELECT
    source, event_id AS incident_id, tier, author, confidence, version,
    summary, impact, root_cause, mitigation, prevention, diagnosis, workaround
FROM internal.best_labels;
