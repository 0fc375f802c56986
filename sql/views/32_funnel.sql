-- How many of a source's incidents stopped at a stage; a source's rows add up to all it has.
-- source: The source's name.
-- stage: As in incidents.
-- incidents: How many incidents.
CREATE OR REPLACE VIEW funnel AS
SELECT source, stage, count(*) AS incidents FROM incidents GROUP BY ALL;
