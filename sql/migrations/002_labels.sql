-- Every label ever made. `excluded` is a person's reason to leave the incident out, and the
-- times are a person's corrections.
CREATE TABLE internal.labels (
    label_id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    tier TEXT NOT NULL,
    author TEXT NOT NULL,
    version TEXT NOT NULL,
    confidence DOUBLE,
    labelled_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    summary TEXT,
    impact TEXT,
    root_cause TEXT,
    mitigation TEXT,
    prevention TEXT,
    diagnosis TEXT,
    workaround TEXT,
    spans STRUCT(field TEXT, start INTEGER, "end" INTEGER)[],
    excluded TEXT,
    started_at TIMESTAMPTZ,
    ended_at TIMESTAMPTZ
);

-- What a label gives for a task. `outcome` is included, held or no_answer; `reason` says why.
-- `fallback_id` is the auto label that filled its gaps, and `condenser` is '' for no model.
CREATE TABLE internal.drafts (
    label_id TEXT NOT NULL,
    task TEXT NOT NULL,
    builder TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    version TEXT,
    failure_type TEXT,
    fallback_id TEXT,
    condenser TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (label_id, task)
);

CREATE TABLE internal.item_versions (
    version TEXT PRIMARY KEY,
    input TEXT NOT NULL,
    reference TEXT NOT NULL,
    reference_hash TEXT NOT NULL
);
