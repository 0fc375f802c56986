-- name: unscored
-- Only the first five answers count for Top1 and Top5. The pairs of one reference stay together,
-- and the public ones come first.
WITH pairs AS (
    SELECT
        answer_hash, reference_hash,
        any_value(text) AS answer, any_value(reference) AS reference, bool_and(private) AS private
    FROM internal.asked
    JOIN internal.answers USING (request)
    ANTI JOIN (
        SELECT * FROM internal.pair_scores WHERE signature = $signature
    ) USING (answer_hash, reference_hash)
    WHERE release = $release AND rank <= 5
    GROUP BY answer_hash, reference_hash
)
SELECT * FROM pairs
ORDER BY private, reference_hash, answer_hash
LIMIT $most;

-- name: frozen
SELECT scoring FROM internal.releases WHERE release = $release;
