-- A label as the annotation app edits it.
CREATE OR REPLACE VIEW internal.marks AS
SELECT
    label_id,
    {
        'spans': coalesce(spans, []), 'started_at': started_at, 'ended_at': ended_at,
        'excluded': excluded, 'released': is_released
    } AS work,
    struct_pack(symptoms, findings, cases.root_cause, cases.mitigation, failure_type) AS "case",
    map_from_entries([
        entry FOR entry IN [
            ('summary', summary), ('impact', impact), ('root_cause', labels.root_cause),
            ('mitigation', labels.mitigation), ('prevention', prevention),
            ('diagnosis', diagnosis), ('workaround', workaround)
        ] IF entry[2] IS NOT NULL
    ]) AS texts
FROM internal.labels AS labels
LEFT JOIN internal.cases AS cases USING (label_id);
