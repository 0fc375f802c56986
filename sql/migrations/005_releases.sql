-- `asking` freezes the prompts, examples and baselines, and `scoring` the metrics; both are JSON.
CREATE TABLE internal.releases (
    release TEXT PRIMARY KEY,
    content_hash TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    imported BOOLEAN NOT NULL DEFAULT false,
    asking TEXT NOT NULL,
    scoring TEXT NOT NULL
);

-- All that a release says of an item, so that it stands without the crawl that it came from.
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
    title TEXT,
    url TEXT,
    PRIMARY KEY (release, item_id)
);

-- One writing of the site. `results` is a hash of all that its leaderboard rested on.
CREATE TABLE internal.nights (
    night INTEGER PRIMARY KEY,
    published_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    results TEXT NOT NULL
);

-- The public leaderboard of the nights that had these results.
CREATE TABLE internal.standings (
    results TEXT NOT NULL,
    task TEXT NOT NULL,
    mode TEXT NOT NULL,
    model TEXT NOT NULL,
    rank INTEGER,
    top1 DOUBLE NOT NULL,
    items INTEGER NOT NULL,
    PRIMARY KEY (results, task, mode, model)
);

-- A public item that was added, changed or removed on a night.
CREATE TABLE internal.item_changes (
    night INTEGER NOT NULL,
    item_id TEXT NOT NULL,
    change TEXT NOT NULL,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    task TEXT NOT NULL,
    title TEXT,
    PRIMARY KEY (night, item_id)
);
