-- How a source's sites stood at their last crawl.
-- source: The source's name.
-- state: ok, or the worst of its sites: failing, moved or stale.
-- problem: What is wrong, if anything. An odd volume, or for 30 days a gap, shows here and leaves the state ok.
-- incidents: How many incidents are stored.
-- newest_incident: When the newest one began.
-- last_crawl: When the source was last tried.
CREATE OR REPLACE VIEW source_health AS
WITH troubles AS (
    SELECT source, CASE WHEN is_moved THEN 'moved' ELSE 'failing' END AS state, error AS problem
    FROM internal.last_crawls
    WHERE error IS NOT NULL
    UNION ALL
    SELECT source, CASE WHEN kind = 'stale' THEN 'stale' ELSE 'ok' END, message
    FROM internal.findings
    WHERE suite = 'sources'
    UNION ALL
    SELECT source, 'ok', gap
    FROM internal.crawls
    JOIN internal.todays USING (source)
    WHERE gap IS NOT NULL AND abs(date_diff('day', site_date, today)) < 30
),
worst AS (
    SELECT source, arg_min(state, rank) AS state, string_agg(problem, ' ' ORDER BY rank, problem) AS problem
    FROM (SELECT *, list_position(['failing', 'moved', 'stale', 'ok'], state) AS rank FROM troubles)
    GROUP BY ALL
),
tried AS (
    SELECT source, arg_max(crawled_at, stored_at) AS last_crawl FROM internal.crawls GROUP BY ALL
),
stored AS (
    SELECT source, count(*) AS incidents, max(started_at) AS newest_incident
    FROM internal.current_revisions
    GROUP BY ALL
)
SELECT
    source,
    coalesce(state, 'ok') AS state,
    problem,
    coalesce(incidents, 0) AS incidents,
    newest_incident,
    last_crawl
FROM internal.sources
LEFT JOIN worst USING (source)
LEFT JOIN tried USING (source)
LEFT JOIN stored USING (source);
