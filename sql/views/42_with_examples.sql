-- The items that `icl` can ask: the pool of their source has a case from before their outage.
CREATE OR REPLACE MACRO internal.with_examples(items) AS TABLE
SELECT release, item_id
FROM query_table(items)
QUALIFY started_at - INTERVAL 48 HOURS > min(started_at) FILTER (split = 'pool' AND NOT provisional)
    OVER (PARTITION BY release, source, task);

CREATE OR REPLACE VIEW internal.items_with_examples AS
FROM internal.with_examples('internal.benchmark_items');
