-- An event whose present main_post has no consensus, and that is worth people's time.
CREATE OR REPLACE VIEW internal.open_cases AS
WITH main_posts AS MATERIALIZED (
    SELECT
        source, event_id, incident_id, revision, title, started_at, stored_at,
        sha256(source || '/' || report)[:16] AS subject
    FROM internal.posts
    JOIN internal.revisions USING (source, incident_id, revision)
    WHERE is_main
),
best AS MATERIALIZED (
    SELECT label_id, source, event_id, incident_id, revision, tier, confidence, labelled_at
    FROM internal.best_labels
),
outcomes AS (
    SELECT label_id, list(outcome) AS outcomes FROM internal.proposals GROUP BY ALL
),
-- People's label is outdated when the text changed under it, or a fuller post came after it.
outdated AS (
    SELECT best.label_id
    FROM best
    JOIN internal.revisions AS labelled USING (source, incident_id, revision)
    JOIN main_posts ON (main_posts.source, main_posts.event_id) = (best.source, best.event_id)
    WHERE best.tier IN ('single', 'consensus')
        AND sha256(labelled.source || '/' || labelled.report)[:16] <> main_posts.subject
        AND (best.incident_id = main_posts.incident_id OR main_posts.stored_at > best.labelled_at)
),
opinions AS (
    SELECT
        subject,
        list(annotator ORDER BY submitted_at) AS annotators,
        arg_min(reason, submitted_at) AS first_reason
    FROM internal.annotations
    GROUP BY ALL
),
cases AS (
    SELECT
        main_posts.*,
        best.confidence,
        coalesce(annotators, []) AS annotators,
        CASE
            WHEN best.tier = 'consensus' AND outdated.label_id IS NULL THEN NULL
            WHEN first_reason IS NOT NULL THEN first_reason
            WHEN outdated.label_id IS NOT NULL THEN 'revised'
            WHEN 'held' IN outcomes THEN 'held'
            WHEN 'included' IN outcomes AND best.confidence < 0.6 THEN 'doubtful'
            WHEN 'included' IN outcomes THEN 'new'
            -- One in twenty, by a hash, so that the screen's misses are found and can be counted.
            WHEN outcomes IS NOT NULL
                AND ('0x' || sha256('screened/' || main_posts.event_id)[:8])::BIGINT % 20 = 0
                THEN 'screened_out'
        END AS first_reason
    FROM main_posts
    JOIN best USING (source, event_id)
    LEFT JOIN outcomes USING (label_id)
    LEFT JOIN outdated USING (label_id)
    LEFT JOIN opinions USING (subject)
),
ranked AS (
    SELECT
        *,
        first_reason = 'screened_out' AND annotators = [] AS is_spot_check,
        row_number() OVER (
            PARTITION BY is_spot_check
            ORDER BY
                list_position(['held', 'doubtful'], first_reason) NULLS LAST,
                len(annotators) DESC,
                first_reason = 'revised' DESC,
                CASE WHEN first_reason IN ('doubtful', 'screened_out') THEN confidence END,
                started_at DESC,
                subject
        ) AS rank
    FROM cases
    WHERE first_reason IS NOT NULL
),
done AS (
    SELECT
        count(DISTINCT subject) FILTER (reason = 'screened_out') AS spot_checks,
        count(*) - spot_checks AS others
    FROM internal.annotations
)
SELECT
    -- A spot check follows every twenty others. Counting those done lets it reach the front.
    row_number() OVER (
        ORDER BY
            CASE WHEN is_spot_check THEN 20 * (spot_checks + rank) ELSE others + rank END,
            is_spot_check
    ) AS position,
    subject, source, event_id, incident_id, revision, title, annotators, first_reason,
    CASE len(annotators)
        WHEN 0 THEN first_reason WHEN 1 THEN 'second_opinion' ELSE 'disagreement'
    END AS reason
FROM ranked, done;
