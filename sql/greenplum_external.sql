-- Readable external tables as sources.
\i test/regress/begin.sql

CALL new_history();
CREATE EXTERNAL WEB TABLE on_coordinator (id integer, v text) EXECUTE 'echo 1,a; echo 2,x' ON COORDINATOR FORMAT 'CSV';
SELECT * FROM zipper_merge('history', 'on_coordinator', jan(1));

-- The rows arrive on one segment, wherever their keys belong.
CREATE EXTERNAL WEB TABLE on_segment (id integer, v text) EXECUTE 'echo 1,b; echo 2,x; echo 3,y' ON SEGMENT 0 FORMAT 'CSV';
SELECT action, key FROM zipper_diff('history', 'on_segment', jan(2)) ORDER BY key;
SELECT * FROM zipper_merge('history', 'on_segment', jan(2));  -- 1 1 0 1

-- Every segment sends the same key.
CREATE EXTERNAL WEB TABLE everywhere (id integer, v text) EXECUTE 'echo 1,b' ON ALL FORMAT 'CSV';
SELECT refused_code($$SELECT zipper_merge('history', 'everywhere', jan(3))$$);

CREATE EXTERNAL WEB TABLE dated (id integer, v text, dt text) EXECUTE 'echo 1,c,20240103; echo 1,d,20240104' ON SEGMENT 0 FORMAT 'CSV';
CALL zipper_backfill('history', 'dated', 'dt');
SELECT chains();

-- A failing command is an error, not an empty day.
CREATE EXTERNAL WEB TABLE failing (id integer, v text) EXECUTE 'false' ON SEGMENT 0 FORMAT 'CSV';
SELECT refused_code($$SELECT zipper_merge('history', 'failing', jan(5), max_delete_ratio => 1)$$);

-- A history can be shaped like an external table, but cannot be one.
SELECT columns_of(zipper_create('other', 'on_segment', key => 'id'));
SELECT refused_code($$SELECT zipper_register('on_segment', key => 'id')$$);

\i test/regress/end.sql
