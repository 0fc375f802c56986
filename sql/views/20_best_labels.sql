-- The label that an event rests on: people's on any of its posts, else its account's newest.
CREATE OR REPLACE VIEW internal.best_labels AS
SELECT labels.*, posts.event_id
FROM internal.labels AS labels
JOIN internal.posts AS posts USING (source, incident_id)
WHERE labels.tier <> 'auto' OR posts.is_account
QUALIFY row_number() OVER (
    PARTITION BY labels.source, posts.event_id
    ORDER BY
        list_position(['consensus', 'single', 'auto'], labels.tier),
        labels.revision = posts.revision DESC,
        labels.labelled_at DESC,
        labels.label_id
) = 1;
