-- The newest label of an event in each tier; `standing` is 1 for the best of them.
-- People's label holds on any of the event's posts. A model's holds only for the text that it read.
CREATE OR REPLACE VIEW internal.standing_labels AS
WITH newest AS (
    SELECT labels.*, posts.event_id
    FROM internal.labels AS labels
    JOIN internal.posts AS posts USING (source, incident_id)
    ANTI JOIN internal.withdrawn_labels USING (label_id)
    WHERE CASE tier
        WHEN 'auto' THEN is_main
        WHEN 'model' THEN is_main AND labels.revision = posts.revision
        ELSE true
    END
    QUALIFY row_number() OVER (
        PARTITION BY labels.source, posts.event_id, tier
        ORDER BY
            CASE WHEN tier = 'auto' THEN labels.revision END DESC,
            labelled_at DESC,
            author = 'sheet' DESC, -- a sheet may be imported along with its reports
            label_id
    ) = 1
)
SELECT
    *,
    row_number() OVER (
        PARTITION BY source, event_id
        ORDER BY list_position(['consensus', 'single', 'model', 'auto'], tier)
    ) AS standing
FROM newest;
