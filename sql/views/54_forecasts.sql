-- A model's answer to an incident that its vendor had not yet explained.
-- model: The model's name.
-- source: The source's name.
-- incident_id: The event's first post, when the question was made.
-- task: root_cause or mitigation.
-- state: waiting (for the page to be read again), sealed, late, resolved, void or expired. Only resolved counts.
-- input: All that the model was told.
-- reference: The vendor's answer, once it has come.
-- sealed_at: The site's own time when its page was read again, after the answer.
-- resolved_at: The site's own time when the reference was first seen.
CREATE OR REPLACE VIEW forecasts AS
SELECT model, source, incident_id, task, state, input, reference, sealed_at, resolved_at
FROM internal.forecast_answers;
