-- An incident, with the crawled site that shows it.
CREATE OR REPLACE VIEW internal.site_incidents AS
SELECT sites.source, sites.site, incident_id, started_at, is_maintenance
FROM (SELECT source, unnest(sites) AS site FROM internal.sources) AS sites
JOIN internal.current_revisions AS incidents
    ON incidents.source = sites.source
    -- What an earlier version stored has only its address to go by.
    AND coalesce(incidents.site = sites.site, starts_with(url, sites.site || '/'));
