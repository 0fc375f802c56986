-- One person's own reading of a report. `subject` is a hash of the source and the report's text,
-- `reason` is why it was queued, and `changes` compares each field with the automatic label.
CREATE TABLE internal.annotations (
    subject TEXT NOT NULL,
    annotator TEXT NOT NULL,
    label_id TEXT NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    is_blank BOOLEAN NOT NULL,
    changes STRUCT(field TEXT, changed BOOLEAN)[] NOT NULL,
    submitted_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (subject, annotator)
);

-- How many units (words, or the incident itself) a report's first two annotators rated so.
CREATE TABLE internal.ratings (
    subject TEXT NOT NULL,
    source TEXT NOT NULL,
    is_blank BOOLEAN NOT NULL,
    field TEXT NOT NULL,
    by_first TEXT NOT NULL,
    by_second TEXT NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (subject, field, by_first, by_second)
);

-- What a person passed over. `job` is annotate, adjudicate or review.
CREATE TABLE internal.skips (
    job TEXT NOT NULL,
    subject TEXT NOT NULL,
    annotator TEXT NOT NULL,
    PRIMARY KEY (job, subject, annotator)
);

-- An incident as it was last imported in the paper's format. `rest` is a JSON object of all that
-- its label has no place for, so that an export loses nothing.
CREATE TABLE internal.paper_records (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    label_id TEXT NOT NULL,
    record_hash TEXT NOT NULL,
    rest TEXT NOT NULL,
    PRIMARY KEY (source, incident_id)
);
