-- A replay of a feed puts back the versions that were deleted by hand, and no others.
\i test/regress/begin.sql

CREATE TABLE feed (id integer, v text, op text, at timestamp);
INSERT INTO feed VALUES (1, 'a', 'I', jan(1)), (1, 'b', 'U', jan(3)), (1, 'b', 'U', jan(4)), (1, 'c', 'U', jan(5)),
                        (2, 'x', 'I', jan(1)), (2, 'y', 'U', jan(2) + time '08:00'), (2, NULL, 'D', jan(2) + time '09:00'),
                        (3, 'p', 'I', jan(2));
\set replay 'SELECT * FROM zipper_apply(''history'', ''feed'', ''at'', op_column => ''op'')'
CALL new_history($$version_column => 'n'$$);
:replay;
SELECT chains();

-- Key 2 has no version for its update of the 2nd, which its delete explains.
:replay;

-- The open version, one in the middle, and a whole key.
DELETE FROM history WHERE v = 'c';
:replay;
DELETE FROM history WHERE v = 'b';
:replay;
DELETE FROM history WHERE id = 2;
:replay;
SELECT chains(label => $$id || ':' || v || n$$);
SELECT count(*) FROM zipper_check('history');

-- A backfill does the same, also for an old date.
DELETE FROM history WHERE v = 'a';
CALL zipper_backfill('history', 'feed', 'at', op_column => 'op');
SELECT chains();

-- A correction explains the absence of key 3.
CREATE VIEW gone AS SELECT id, v, text 'D' AS op FROM feed WHERE id = 3;
SELECT * FROM zipper_correct('history', 'gone', jan(1), op_column => 'op');
:replay;

-- A later plain delta may have changed the key, so the version's end is not known.
SELECT counts FROM load(7, '4:q', $$mode => 'delta'$$);
DELETE FROM history WHERE v = 'c';
SELECT refused_code($$SELECT zipper_apply('history', 'feed', 'at', op_column => 'op')$$);

\i test/regress/end.sql
