-- One reading, by a judge model or a person, of a model's first-ranked answer to a current item.
-- model: The model that answered.
-- mode: zero-shot, icl, evidence or agent.
-- item_id: As in items.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- kind: judge or person.
-- author: The judge model's name, or the person's.
-- verdict: correct_precise, correct_imprecise, correct_hallucinated, hallucination, reasoning_error, restates_symptoms, no_answer, or unjudged when the judge's replies were malformed.
-- correct: True for the three correct verdicts, and NULL for unjudged.
-- reason: Why, in the author's words.
-- judged_at: When the verdict was stored.
-- contested: True if a person was given the answer because a metric and a judge disagree on it. No figure counts these.
-- outdated: True for a person's verdict on an item that has since changed or gone. No figure counts these.
CREATE OR REPLACE VIEW verdicts AS
SELECT
    model, mode, item_id, source, incident_id, task, kind, author,
    coalesce(given.verdict, 'unjudged') AS verdict,
    starts_with(given.verdict, 'correct') AS correct,
    reason, judged_at, NOT is_sampled AS contested, false AS outdated
FROM internal.asked
JOIN internal.answers USING (request)
JOIN internal.verdicts AS given USING (version, task, answer_hash, context)
WHERE release = '' AND rank = 1
UNION ALL
SELECT
    model, mode, item_id, source, incident_id, task, 'person', author, verdict,
    starts_with(verdict, 'correct'), reason, judged_at, NOT is_sampled, true
FROM internal.outdated_reviews;
