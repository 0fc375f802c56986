DROP VIEW IF EXISTS internal.question_scores;
ALTER TABLE internal.drafts RENAME TO proposals;

CREATE TABLE internal.new_item_versions (
    version TEXT PRIMARY KEY,
    input TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    reference TEXT NOT NULL,
    reference_hash TEXT NOT NULL
);
INSERT INTO internal.new_item_versions
SELECT version, input, sha256(input)[:16], reference, reference_hash FROM internal.item_versions;
DROP TABLE internal.item_versions;
ALTER TABLE internal.new_item_versions RENAME TO item_versions;

-- Which request put an item's input to a model. Of rows that differ only in the last two columns,
-- the newest is in force.
CREATE TABLE internal.new_questions (
    release TEXT NOT NULL,
    model TEXT NOT NULL,
    setup TEXT NOT NULL,
    mode TEXT NOT NULL,
    item_id TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    request TEXT NOT NULL,
    asked_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (release, model, setup, mode, item_id, input_hash, asked_at)
);
-- Earlier questions have no time, and get this migration's. Where one input had several requests,
-- the one that went with the best label is made the newest.
INSERT INTO internal.new_questions
WITH standing AS (
    SELECT proposals.version, max((tier = 'consensus', tier = 'single', labelled_at)) AS standing
    FROM internal.proposals
    JOIN internal.labels USING (label_id)
    GROUP BY ALL
)
SELECT
    release, model, setup, mode, item_id, input_hash, request,
    now() - to_microseconds(row_number() OVER (
        PARTITION BY release, model, setup, mode, item_id, input_hash
        ORDER BY max(standing) DESC NULLS LAST, max(questions.rowid) DESC
    ))
FROM internal.questions
JOIN internal.item_versions USING (version)
LEFT JOIN standing USING (version)
GROUP BY release, model, setup, mode, item_id, input_hash, request;
DROP TABLE internal.questions;
ALTER TABLE internal.new_questions RENAME TO questions;

-- `context` is a hash of the task and the input, or '' for a scorer that reads neither. Only a
-- judge gives a verdict and a reason, and its score is NULL if its reply could not be understood.
CREATE TABLE internal.new_pair_scores (
    answer_hash TEXT NOT NULL,
    reference_hash TEXT NOT NULL,
    context TEXT NOT NULL DEFAULT '',
    signature TEXT NOT NULL,
    score DOUBLE,
    verdict TEXT,
    reason TEXT,
    scored_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (answer_hash, reference_hash, context, signature)
);
INSERT INTO internal.new_pair_scores BY NAME FROM internal.pair_scores;
-- Earlier verdicts name no task, so they hold for both. Their signature is the judge's name alone.
INSERT INTO internal.new_pair_scores
SELECT
    answer_hash, reference_hash, sha256(task || '/' || input_hash)[:16], 'name:' || author,
    100 * starts_with(verdict, 'correct')::INTEGER, verdict, reason, judged_at
FROM internal.verdicts
JOIN internal.item_versions USING (version)
CROSS JOIN (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
WHERE kind = 'judge';
DROP TABLE internal.pair_scores;
ALTER TABLE internal.new_pair_scores RENAME TO pair_scores;

-- How many of a question's first answers the metric scores.
ALTER TABLE internal.metrics ADD COLUMN ranks INTEGER DEFAULT 5;

-- The signature in force for each model that has judged.
CREATE TABLE internal.judges (judge TEXT PRIMARY KEY, signature TEXT NOT NULL);
INSERT INTO internal.judges
SELECT DISTINCT author, 'name:' || author FROM internal.verdicts WHERE kind = 'judge';

-- A person's verdict on one answer to one item version.
CREATE TABLE internal.reviews (
    version TEXT NOT NULL,
    answer_hash TEXT NOT NULL,
    author TEXT NOT NULL,
    verdict TEXT,
    reason TEXT,
    judged_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (version, answer_hash, author)
);
INSERT INTO internal.reviews SELECT * EXCLUDE (kind) FROM internal.verdicts WHERE kind = 'person';
DROP TABLE internal.verdicts;
