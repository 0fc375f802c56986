DROP VIEW IF EXISTS internal.auto_labels;

-- The finished text that a label's author wrote. A part that is NULL comes from the next best
-- label. An `objection` says why a reference gives no item.
CREATE TABLE internal.cases (
    label_id TEXT PRIMARY KEY,
    symptoms TEXT,
    findings STRUCT(topic TEXT, text TEXT)[],
    root_cause STRUCT(text TEXT, objection TEXT),
    mitigation STRUCT(text TEXT, objection TEXT),
    failure_type TEXT
);

-- The items that a label gave become its case, but for an answer that it borrowed.
INSERT INTO internal.cases BY NAME
WITH parts AS (
    SELECT
        label_id, task, input, proposals.failure_type,
        CASE
            WHEN fallback_id IS NULL OR if(task = 'root_cause', root_cause, mitigation) IS NOT NULL
                THEN {'text': coalesce(reference, ''), 'objection': reason}
        END AS answer
    FROM internal.proposals
    JOIN internal.labels USING (label_id)
    LEFT JOIN internal.item_versions ON item_versions.version = proposals.version
)
SELECT
    label_id,
    any_value(input) AS symptoms,
    any_value(answer) FILTER (task = 'root_cause') AS root_cause,
    any_value(answer) FILTER (task = 'mitigation') AS mitigation,
    any_value(failure_type) AS failure_type
FROM parts
GROUP BY ALL;

-- A person's label that never gave items has its own words as its answers.
INSERT INTO internal.cases BY NAME
WITH unused AS (
    SELECT *, version = 'as written' OR len(coalesce(spans, [])) > 0 AS is_whole
    FROM internal.labels
    ANTI JOIN internal.cases USING (label_id)
    WHERE tier <> 'auto'
)
SELECT
    label_id,
    CASE WHEN version = 'as written' THEN summary END AS symptoms,
    CASE
        WHEN root_cause IS NOT NULL THEN {'text': root_cause, 'objection': NULL}
        WHEN is_whole THEN {'text': '', 'objection': 'The report names no specific cause.'}
    END AS root_cause,
    CASE
        WHEN mitigation IS NOT NULL THEN {'text': mitigation, 'objection': NULL}
        WHEN is_whole THEN {'text': '', 'objection': 'The report does not say what was done.'}
    END AS mitigation
FROM unused;

-- What an event's best label gives for a task. `tier` is that of the case that gave the reference,
-- and `fallback_id` names the labels that could fill the case's gaps.
CREATE TABLE internal.new_proposals (
    label_id TEXT NOT NULL,
    task TEXT NOT NULL,
    tier TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    version TEXT,
    failure_type TEXT,
    fallback_id TEXT,
    PRIMARY KEY (label_id, task)
);
INSERT INTO internal.new_proposals
SELECT
    label_id, task,
    if(if(task = 'root_cause', cases.root_cause, cases.mitigation) IS NULL, 'auto', tier),
    outcome, reason, proposals.version, proposals.failure_type,
    CASE WHEN symptoms IS NULL OR cases.root_cause IS NULL OR cases.mitigation IS NULL THEN fallback_id END
FROM internal.proposals
JOIN internal.labels USING (label_id)
JOIN internal.cases USING (label_id);
DROP TABLE internal.proposals;
ALTER TABLE internal.new_proposals RENAME TO proposals;

-- `version` also said how a person's label was made. DuckDB cannot alter a table that the same
-- transaction has updated, so the columns come first.
ALTER TABLE internal.labels ADD COLUMN is_pinned BOOLEAN DEFAULT false;
ALTER TABLE internal.labels ADD COLUMN is_released BOOLEAN DEFAULT false;
UPDATE internal.labels
SET
    is_released = version = 'marked and released',
    author = if(version = 'as written', 'sheet', author),
    version = ''
WHERE tier <> 'auto';

-- The source whose report a labeller's request holds, so that a removal finds its replies.
CREATE TABLE internal.labeller_requests (
    source TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (source, request)
);

-- A report that one version of a model labeller gives no case of, and is not asked about again.
CREATE TABLE internal.declined_reports (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    labeller TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (source, incident_id, revision, labeller)
);
