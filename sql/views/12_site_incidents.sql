-- An incident, with the crawled site that shows it.
CREATE OR REPLACE VIEW internal.site_incidents AS
SELECT source, site, incident_id, started_at, is_maintenance
FROM (SELECT source, unnest(sites) AS site FROM internal.sources) AS sites
JOIN internal.current_revisions USING (source, site);
