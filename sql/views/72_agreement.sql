-- How well annotators agree on one field of one source, with suggestions or without.
-- source: The source's name.
-- field: A label's field or leak, rated by the word; started_at, ended_at or excluded, by the incident.
-- shown: prefilled (with the automatic label, which inflates agreement) or blank.
-- incidents: How many reports two people have rated.
-- kappa: Cohen's kappa; NULL with no such report, or when both gave only one and the same rating.
-- raw_agreement: The share of words or incidents that both rated alike, from 0 to 1.
-- annotations: How many annotations there are, first opinions included.
-- changed: The share of them that differ from the automatic label, from 0 to 1.
CREATE OR REPLACE VIEW agreement AS
WITH changes AS (
    SELECT source, field, is_blank, count(*) AS annotations, avg(changed::INTEGER) AS changed
    FROM (SELECT source, is_blank, unnest(changes, recursive := true) FROM internal.annotations)
    GROUP BY ALL
),
observed AS (
    SELECT
        source, field, is_blank,
        count(DISTINCT subject) AS incidents,
        sum(units) AS total,
        sum(units * (by_first = by_second)::INTEGER) AS alike
    FROM internal.ratings
    GROUP BY ALL
),
margins AS (
    SELECT
        source, field, is_blank, rating,
        sum(units) FILTER (rater = 'by_first') * sum(units) FILTER (rater = 'by_second') AS product
    FROM internal.ratings UNPIVOT (rating FOR rater IN (by_first, by_second))
    GROUP BY source, field, is_blank, rating
),
by_chance AS (
    SELECT source, field, is_blank, coalesce(sum(product), 0) AS chance FROM margins GROUP BY ALL
)
SELECT
    source,
    field,
    CASE WHEN is_blank THEN 'blank' ELSE 'prefilled' END AS shown,
    coalesce(incidents, 0) AS incidents,
    (total * alike - chance) / nullif(total * total - chance, 0) AS kappa,
    alike / total AS raw_agreement,
    coalesce(annotations, 0) AS annotations,
    changed
FROM observed
JOIN by_chance USING (source, field, is_blank)
FULL JOIN changes USING (source, field, is_blank);
