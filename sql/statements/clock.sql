-- name: advance
UPDATE internal.home SET clock = greatest(now(), clock + INTERVAL 1 MICROSECOND) RETURNING clock;
