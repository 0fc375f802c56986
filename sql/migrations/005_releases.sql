-- `asking` freezes the prompts, examples and baselines, and `scoring` the metrics; both are JSON.
CREATE TABLE internal.releases (
    release TEXT PRIMARY KEY,
    content_hash TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    asking TEXT NOT NULL,
    scoring TEXT NOT NULL
);

CREATE TABLE internal.release_items (
    release TEXT NOT NULL,
    item_id TEXT NOT NULL,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    vendor TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    task TEXT NOT NULL,
    tier TEXT NOT NULL,
    split TEXT NOT NULL,
    started_at TIMESTAMPTZ,
    failure_type TEXT,
    PRIMARY KEY (release, item_id)
);
