-- One answer of a model to a current item.
-- model: The model's name.
-- mode: zero-shot, icl, evidence or agent.
-- item_id: As in items.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- sample: The answer's number in the order of sampling, from 1.
-- rank: Its place among the item's answers, from 1.
-- ranked_by: logprob, agreement (mean ROUGE-L to the other samples) or order (as given).
-- text: The answer, without any thinking.
-- confidence: The mean log-probability of its tokens; NULL when the model gives none.
-- outcome: ok, or what went wrong: cut_off, refused, filtered, too_long (the prompt) or empty.
-- unlikely_tokens: Tokens to which the server gave no probability; each counts as -10 in confidence.
-- asked_without: The parameters that the server refused: temperature, logprobs, both or neither.
-- imported: True if the answers came from a file, so that nothing here knows how they were made.
CREATE OR REPLACE VIEW predictions AS
SELECT
    model, mode, item_id, source, incident_id, task,
    sample, rank, ranked_by, text, confidence, outcome, unlikely_tokens, asked_without, imported
FROM internal.asked
JOIN internal.answers USING (request)
JOIN internal.entrants USING (release, model)
WHERE release = '';
