-- The newest automatic label of an event's main_post.
CREATE OR REPLACE VIEW internal.auto_labels AS
SELECT labels.*, posts.event_id
FROM internal.labels AS labels
JOIN internal.posts AS posts USING (source, incident_id)
WHERE labels.tier = 'auto' AND posts.is_main
QUALIFY row_number() OVER (
    PARTITION BY labels.source, posts.event_id
    ORDER BY labels.revision DESC, labels.labelled_at DESC, labels.label_id
) = 1;
