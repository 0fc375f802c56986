-- name: schema
SELECT
    views.view_name AS view,
    views.comment AS row_is,
    columns.column_name AS "column",
    replace(columns.data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type,
    columns.comment AS meaning
FROM duckdb_views() AS views
JOIN duckdb_columns() AS columns ON columns.table_oid = views.view_oid
WHERE views.database_name = current_database() AND views.schema_name = 'main'
    AND NOT views.internal
ORDER BY views.view_name, columns.column_index;
