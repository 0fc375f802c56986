-- `sites` are the addresses that are crawled: none for a source that is imported or turned off.
CREATE TABLE internal.sources (
    source TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    vendor TEXT NOT NULL,
    private BOOLEAN NOT NULL DEFAULT false,
    sites TEXT[] NOT NULL DEFAULT []
);

-- One attempt to crawl one site. `site_date` is the site's own Date header.
CREATE TABLE internal.crawls (
    source TEXT NOT NULL,
    site TEXT NOT NULL,
    crawled_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    site_date TIMESTAMPTZ,
    error TEXT,
    is_moved BOOLEAN NOT NULL DEFAULT false,
    PRIMARY KEY (source, site, crawled_at)
);

-- Every page that a site has linked to, and where the crawler stands with it. The columns are
-- those of `Link` and `Page` in cloudir.sources.
CREATE TABLE internal.pages (
    source TEXT NOT NULL,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    holds TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    day DATE,
    every_crawl BOOLEAN NOT NULL,
    note TEXT NOT NULL,
    read_as TEXT,
    document_hash TEXT,
    etag TEXT,
    last_modified TEXT,
    watch_until TIMESTAMPTZ,
    site_date TIMESTAMPTZ,
    tried_at TIMESTAMPTZ,
    failures INTEGER NOT NULL,
    PRIMARY KEY (source, site, url)
);

-- Each version of a page that held incidents. The vault has its body.
CREATE TABLE internal.fetches (
    source TEXT NOT NULL,
    url TEXT NOT NULL,
    fetched_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    document_hash TEXT NOT NULL,
    etag TEXT,
    site_date TIMESTAMPTZ NOT NULL DEFAULT now(),
    note TEXT NOT NULL DEFAULT '',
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

-- One expectation in one run of a suite. `data_hash` covers the suite and the rows that it saw.
CREATE TABLE internal.validations (
    suite TEXT NOT NULL,
    validated_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    expectation TEXT NOT NULL,
    data_hash TEXT NOT NULL,
    checked INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    PRIMARY KEY (suite, validated_at, expectation)
);

-- What the last run of a suite found wrong in a source. `kind` is a kind of `Problem`.
CREATE TABLE internal.findings (
    suite TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (suite, source, message)
);

-- A post's event is named after the first post assigned to it. An assignment stays.
CREATE TABLE internal.assignments (
    source TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    assigned_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (source, incident_id)
);

-- An event that was later found to be another one. `merged_into` is never itself an alias.
CREATE TABLE internal.aliases (
    source TEXT NOT NULL,
    event_id TEXT NOT NULL,
    merged_into TEXT NOT NULL,
    PRIMARY KEY (source, event_id)
);

-- The labels whose cause has been compared with those of the source's other events.
CREATE TABLE internal.compared_labels (
    label_id TEXT PRIMARY KEY
);
