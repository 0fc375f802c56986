-- The incidents that a page held when it was last read. Watched pages are read in full once more.
ALTER TABLE internal.pages ADD COLUMN incident_ids TEXT[] DEFAULT [];
UPDATE internal.pages SET etag = NULL, last_modified = NULL WHERE watch_until > site_date;

-- The input of a forecast, which never changes. `made_on` is the site's date, and `made_at` ours.
CREATE TABLE internal.forecast_inputs (
    item_id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    task TEXT NOT NULL,
    input TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    made_on TIMESTAMPTZ NOT NULL,
    made_at TIMESTAMPTZ NOT NULL DEFAULT now()
);

-- One file of the chain of seals, byte for byte.
CREATE TABLE internal.seal_files (number INTEGER PRIMARY KEY, content TEXT NOT NULL);

-- The reading of a vendor's page that followed a model's answer. `sealed_at` is the site's date.
CREATE TABLE internal.seals (
    model TEXT NOT NULL,
    item_id TEXT NOT NULL,
    request TEXT NOT NULL,
    is_late BOOLEAN NOT NULL,
    post_id TEXT NOT NULL,
    report_hash TEXT NOT NULL,
    sealed_at TIMESTAMPTZ NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (model, item_id)
);

-- What a forecast is scored against; the newest row is in force. `version` joins its input to the
-- reference, and is NULL if the reference was withdrawn. `unstated_in` are the hashes of the
-- reports that seals read and that did not hold this reference.
CREATE TABLE internal.resolutions (
    item_id TEXT NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    version TEXT,
    is_void BOOLEAN NOT NULL,
    unstated_in TEXT[] NOT NULL,
    resolved_at TIMESTAMPTZ,
    tier TEXT,
    failure_type TEXT,
    started_at TIMESTAMPTZ,
    PRIMARY KEY (item_id, recorded_at)
);
