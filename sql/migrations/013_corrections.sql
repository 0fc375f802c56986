-- A person's label that they have since corrected, or a consensus that rested on it.
CREATE TABLE internal.withdrawn_labels (label_id TEXT PRIMARY KEY);

-- How a person last settled a disagreement. By one of the two who differ, it is only a proposal.
CREATE TABLE internal.decisions (
    subject TEXT NOT NULL,
    annotator TEXT NOT NULL,
    label_id TEXT NOT NULL,
    submitted_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (subject, annotator)
);
INSERT INTO internal.decisions
SELECT subject, decided.author, arg_max(decided.label_id, decided.labelled_at), max(decided.labelled_at)
FROM internal.annotations
JOIN internal.labels AS opinion USING (label_id, source)
JOIN internal.labels AS decided USING (source, incident_id, revision)
WHERE decided.tier = 'consensus' AND NOT contains(decided.author, ' + ')
GROUP BY subject, decided.author
HAVING count(DISTINCT annotator) > 1;

-- False for an answer that was drawn because `match` and a judge disagree on it.
ALTER TABLE internal.reviews ADD COLUMN is_sampled BOOLEAN DEFAULT true;
