-- A label as the annotation app edits it.
CREATE OR REPLACE VIEW internal.marks AS
SELECT
    label_id,
    {
        'spans': spans, 'started_at': started_at, 'ended_at': ended_at, 'excluded': excluded,
        'released': is_released
    } AS work
FROM internal.labels;
