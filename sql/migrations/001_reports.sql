CREATE TABLE internal.sources (
    source TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    vendor TEXT NOT NULL,
    private BOOLEAN NOT NULL DEFAULT false
);

-- One attempt to crawl one site. `site_date` is the site's own Date header.
CREATE TABLE internal.crawls (
    source TEXT NOT NULL,
    site TEXT NOT NULL,
    crawled_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    site_date TIMESTAMPTZ,
    error TEXT,
    PRIMARY KEY (source, site, crawled_at)
);

-- `fingerprint` is what the listing said of the page when it was fetched.
CREATE TABLE internal.fetches (
    source TEXT NOT NULL,
    url TEXT NOT NULL,
    fetched_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    document_hash TEXT NOT NULL,
    etag TEXT,
    fingerprint TEXT,
    PRIMARY KEY (source, url, fetched_at)
);

CREATE TABLE internal.revisions (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    seen_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    title TEXT,
    url TEXT,
    severity TEXT,
    status TEXT,
    started_at TIMESTAMPTZ,
    ended_at TIMESTAMPTZ,
    report TEXT,
    updates STRUCT(posted_at TIMESTAMPTZ, status TEXT, start INTEGER, "end" INTEGER)[],
    components TEXT[],
    is_open BOOLEAN NOT NULL,
    is_maintenance BOOLEAN NOT NULL,
    has_final_report BOOLEAN NOT NULL,
    PRIMARY KEY (source, incident_id, revision)
);

-- The verdict of the incidents suite on a revision; `reason` is NULL when it passed.
CREATE TABLE internal.checks (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    suite_hash TEXT NOT NULL,
    reason TEXT,
    PRIMARY KEY (source, incident_id, revision)
);

-- A post's event is named after the first post assigned to it. An assignment stays.
CREATE TABLE internal.assignments (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    PRIMARY KEY (source, incident_id)
);

-- An event that was later found to be another one. `merged_into` is never itself an alias.
CREATE TABLE internal.aliases (
    source TEXT NOT NULL,
    event_id TEXT NOT NULL,
    merged_into TEXT NOT NULL,
    PRIMARY KEY (source, event_id)
);
