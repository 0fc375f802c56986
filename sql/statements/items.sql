-- name: undrafted
SELECT label_id, title, summary, impact, root_cause, mitigation
FROM internal.best_labels
JOIN internal.revisions USING (source, incident_id, revision)
WHERE label_id NOT IN (SELECT label_id FROM internal.drafts WHERE builder = $builder);
