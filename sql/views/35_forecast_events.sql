-- A task of a public event whose label is up to date, and whether the vendor has answered it.
CREATE OR REPLACE VIEW internal.event_tasks AS
SELECT
    label.source, label.event_id, label.label_id, proposal.task, vendor, today,
    post.incident_id AS post_id, post.revision, post.started_at,
    coalesce(post.ended_at, post.started_at) AS ended_at,
    proposal.outcome <> 'no_answer' OR label.excluded IS NOT NULL AS is_answered
FROM internal.standing_labels AS label
JOIN internal.proposals AS proposal USING (label_id)
JOIN internal.sources AS sources ON sources.source = label.source AND NOT private
JOIN internal.todays AS todays ON todays.source = label.source
JOIN internal.standing_labels AS automatic
    ON (automatic.source, automatic.event_id, automatic.tier) = (label.source, label.event_id, 'auto')
JOIN internal.current_revisions AS post
    ON (post.source, post.incident_id, post.revision)
    = (automatic.source, automatic.incident_id, automatic.revision)
WHERE label.standing = 1;
