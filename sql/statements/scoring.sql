-- name: unscored
-- Only the first five answers count for Top1 and Top5.
SELECT DISTINCT answer_hash, reference_hash, text AS answer, reference
FROM internal.asked
JOIN internal.answers USING (request)
ANTI JOIN (
    SELECT * FROM internal.pair_scores WHERE signature = $signature
) USING (answer_hash, reference_hash)
WHERE release = $release AND rank <= 5
ORDER BY reference_hash, answer_hash;
