-- Version 0.1 did not store which site showed a revision. It is the one that its address is under.
UPDATE internal.revisions SET site = found.site
FROM (
    SELECT source, url, arg_max(sites.site, length(sites.site)) AS site
    FROM internal.revisions
    JOIN (
        SELECT source, unnest(sites) AS site FROM internal.sources
        UNION
        SELECT source, site FROM internal.crawls
    ) AS sites USING (source)
    WHERE revisions.site IS NULL AND starts_with(url, sites.site || '/')
    GROUP BY ALL
) AS found
WHERE revisions.site IS NULL AND (revisions.source, revisions.url) = (found.source, found.url);
