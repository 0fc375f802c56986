-- Where this machine's time is shown, `stored_at` is the store's own, which gives the order.
ALTER TABLE internal.crawls ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.crawls ALTER stored_at TYPE TIMESTAMPTZ USING crawled_at;
ALTER TABLE internal.revisions ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.revisions ALTER stored_at TYPE TIMESTAMPTZ USING seen_at;
ALTER TABLE internal.validations ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.validations ALTER stored_at TYPE TIMESTAMPTZ USING validated_at;
ALTER TABLE internal.usage ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.usage ALTER stored_at TYPE TIMESTAMPTZ USING used_at;
ALTER TABLE internal.nights ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.nights ALTER stored_at TYPE TIMESTAMPTZ USING published_at;
ALTER TABLE internal.refreshes ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.refreshes ALTER stored_at TYPE TIMESTAMPTZ USING finished_at;
ALTER TABLE internal.decisions ADD COLUMN stored_at TIMESTAMPTZ;
ALTER TABLE internal.decisions ALTER stored_at TYPE TIMESTAMPTZ USING submitted_at;
ALTER TABLE internal.releases ALTER stored_at TYPE TIMESTAMPTZ USING coalesce(stored_at, created_at);

-- One row. `clock` is the store's time, which never goes back. `id` marks this home's batches at a
-- server. It is made from the first report, so that all earlier backups of a home get the same.
CREATE TABLE internal.home (id TEXT NOT NULL, clock TIMESTAMPTZ NOT NULL, was_restored BOOLEAN NOT NULL);
INSERT INTO internal.home
SELECT
    sha256(coalesce((SELECT epoch_us(min(seen_at))::TEXT FROM internal.revisions), uuid()::TEXT))[:16],
    greatest(
        now(),
        (SELECT max(crawled_at) FROM internal.crawls),
        (SELECT max(tried_at) FROM internal.pages),
        (SELECT max(seen_at) FROM internal.revisions),
        (SELECT max(validated_at) FROM internal.validations),
        (SELECT max(labelled_at) FROM internal.labels),
        (SELECT max(asked_at) FROM internal.questions),
        (SELECT max(used_at) FROM internal.usage),
        (SELECT max(scored_at) FROM internal.pair_scores),
        (SELECT max(judged_at) FROM internal.reviews),
        (SELECT max(recorded_at) FROM internal.resolutions),
        (SELECT max(published_at) FROM internal.nights),
        (SELECT max(finished_at) FROM internal.refreshes)
    ),
    false;

-- The models whose servers have been searched for batches since the last restore.
CREATE TABLE internal.batch_searches (model TEXT PRIMARY KEY);
-- Its source was removed, so only the cost of its answers is to be stored.
ALTER TABLE internal.batch_requests ADD COLUMN is_discarded BOOLEAN DEFAULT false;

-- A report as a file of seals holds it.
CREATE TABLE internal.sealed_reports (
    source TEXT NOT NULL,
    post_id TEXT NOT NULL,
    report_hash TEXT NOT NULL,
    report TEXT NOT NULL,
    stored_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (source, post_id, report_hash)
);
