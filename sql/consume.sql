-- zipper_apply with consume deletes from its source the rows that it has taken in, and no others.
\i test/regress/begin.sql
\i test/regress/events.sql

-- Applied, repeated, outdone and void rows go.
CALL new_history();
SELECT apply('1:a@1#5');
SELECT apply('1:a@1#5 1:b@1#4 1:c@2#3 2:x@2#1 2:x@2#1 3:-@2#1', $$consume => true, on_stale => 'ignore'$$);
SELECT rows_in('ordered_feed');

-- Rows outside the dates stay, as do rejected ones.
SELECT apply('4:k@2 4:l@3 4:m@4 5:p@3 5:q@3 5:q@3 :z@3', $$consume => true, from_date => jan(3), to_date => jan(3), on_bad_key => 'skip'$$);
SELECT rows_in('feed');
SELECT rejected FROM zipper_loads WHERE date = jan(3);

-- So does everything after an error, or if every row is rejected.
SELECT refused_code($$SELECT zipper_apply('history', 'feed', 'at', op_column => 'op', consume => true)$$);
SELECT count(*) FROM feed;
SELECT apply('5:p@5 5:q@5 :z@5', $$consume => true, on_bad_key => 'skip'$$);
SELECT rows_in('feed');
SELECT sum(rejected) FROM zipper_loads;

-- Consumed events cannot be replayed, so only a forced rollback takes them.
SELECT refused($$SELECT zipper_rollback('history', jan(2))$$);
SELECT timeline() FROM zipper_rollback('history', jan(2), force => true);
SELECT apply('1:d@6');
SELECT apply('1:d@6', 'consume => true');
SELECT refused_code($$SELECT zipper_rollback('history', jan(5))$$);

-- A view may unpack a queue that serves several histories.
CALL new_history();
CREATE TABLE queue (topic text, message jsonb, sent timestamptz);
CREATE VIEW ours AS SELECT (message ->> 'id')::integer AS id, message ->> 'v' AS v, message ->> 'w' AS w, sent AS at
                    FROM queue WHERE topic = 'ours';
INSERT INTO queue VALUES ('ours', '{"id": 1, "v": "a"}', jan(1)), ('theirs', '{"id": 1, "v": "a"}', jan(1)),
                         ('theirs', '{"id": "no number"}', jan(1)), ('ours', '{"id": 1, "v": "b"}', jan(2));
SELECT outcome($$zipper_apply('history', 'ours', 'at', consume => true)$$);
SELECT rows_of('SELECT topic FROM queue');

-- A source that cannot be deleted from stops the call.
INSERT INTO queue VALUES ('ours', '{"id": 1, "v": "c"}', jan(3));
CREATE VIEW distinct_ones AS SELECT DISTINCT * FROM ours;
SELECT refused_code($$SELECT zipper_apply('history', 'distinct_ones', 'at', consume => true)$$), timeline();

-- A view that stamps its rows as they are read would bring them again as new events.
CREATE VIEW stamped AS SELECT id, v, w, clock_timestamp() AS at FROM ours;
SELECT refused($$SELECT zipper_apply('history', 'stamped', 'at', consume => true)$$);

-- A row that a rule keeps is only a repeat.
CREATE VIEW kept AS TABLE ours;
CREATE RULE keep AS ON DELETE TO kept DO INSTEAD NOTHING;
SELECT * FROM zipper_apply('history', 'kept', 'at', consume => true);  -- 0 1 0 0
SELECT * FROM zipper_apply('history', 'ours', 'at', consume => true);  -- 0 0 0 1

-- Partitions repeat addresses, and twins may differ in an ignored column.
CALL new_history($$ignore_columns => 'w'$$);
CREATE TABLE parted (LIKE feed) PARTITION BY RANGE (at);
CREATE TABLE parted_early PARTITION OF parted FOR VALUES FROM (MINVALUE) TO ('2024-01-02');
CREATE TABLE parted_late PARTITION OF parted FOR VALUES FROM ('2024-01-02') TO (MAXVALUE);
CALL set_rows('parted', '1:-,x@1 1:-,y@1 2:p,x@1 2:p,y@1 2:q,z@1 1:b@2');
SELECT outcome($$zipper_apply('history', 'parted', 'at', to_date => jan(1), op_column => 'op', consume => true, on_bad_key => 'skip')$$);
SELECT rows_of('SELECT id, v, w FROM parted');
\i test/regress/end.sql
