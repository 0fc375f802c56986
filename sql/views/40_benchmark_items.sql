-- An item that can be evaluated. `release` is '' for the current data.
CREATE OR REPLACE VIEW internal.benchmark_items AS
SELECT '' AS release, * FROM internal.current_items;
