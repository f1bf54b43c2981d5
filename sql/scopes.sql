-- scope_columns: one history, fed by a snapshot for each region, each on its own schedule.
\i test/regress/begin.sql
\i test/regress/events.sql

ALTER TABLE source ADD region text;
ALTER TABLE snapshots ADD region text;
ALTER TABLE delta ADD region text;
ALTER TABLE feed ADD region text;
CREATE PROCEDURE new_regions(settings text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history CASCADE;
    EXECUTE format($sql$SELECT zipper_create('history', 'source', 'id, region', scope_columns => 'region'%s)$sql$, and_also(settings));
END $$;
CREATE FUNCTION scopes() RETURNS text LANGUAGE sql
AS $$ SELECT rows_of($q$SELECT scope ->> 'region', short_time(latest_time), keys FROM zipper_scopes('history')$q$) $$;

-- One region is a day behind.  Each has its own latest time.
CALL new_regions();
SELECT snapshot('1', 'eu/1:a eu/2:b us/1:x us/2:y');
SELECT snapshot('3', 'eu/1:c');
SELECT snapshot('2', 'us/2:z'), scopes();
SELECT refused($$SELECT snapshot('2', 'eu/1:d us/2:z')$$);
SELECT snapshot('2', 'eu/1:d', 'allow_past => true');

-- A call's scope is the only one read, and is covered even without rows.
SELECT snapshot('4', 'eu/1:e us/2:w', $$scope => '{"region": "us"}'$$);
SELECT refused($$SELECT snapshot('5', 'eu/1:e', 'scope => ''{"region": "us"}''')$$);
SELECT left(snapshot('5', 'eu/1:e', $$scope => '{"region": "us"}', max_delete_ratio => 1$$), 9), scopes();
SELECT action, key FROM zipper_diff('history', 'source', jan(6), scope => '{"region": "eu"}');
SELECT left(snapshot('6', ''), 9), scopes();
SELECT refused($$SELECT snapshot('6', 'eu/1:e', 'scope => ''{"id": 1}''')$$);
SELECT refused($$SELECT snapshot('6', 'eu/1:e 1:f')$$);

-- So is a rollback's.
SELECT timeline(), scopes() FROM zipper_rollback('history', jan(1), scope => '{"region": "us"}');
SELECT left(snapshot('2', 'us/1:x us/2:y'), 9);

-- Each has its own delete guard.
CALL new_regions('max_delete_ratio => 0.4');
SELECT left(snapshot('1', 'eu/1:a eu/2:a eu/3:a eu/4:a us/1:x us/2:x'), 9);
SELECT refused($$SELECT snapshot('2', 'eu/1:a eu/2:a eu/3:a eu/4:a us/1:x')$$);
SELECT refused($$SELECT apply('us/1:-@2 eu/1:b@2')$$);

-- A late statement holds until its own region's next snapshot.
CALL new_regions($$deleted_column => 'gone', version_column => 'number'$$);
SELECT in_any_order($$snapshot('1', 'eu/1:a us/1:x', 'allow_past => true')$$, $$apply('eu/1:b@2 us/1:y@2 us/2:p@2')$$,
                    $$snapshot('3', 'eu/1:a', 'allow_past => true')$$, $$snapshot('4', 'us/1:x', 'allow_past => true')$$);

-- A backfill covers, on each day, the regions that have rows.  One that comes late is merged in full.
CALL new_regions();
SELECT backfill_snapshots('eu/1:a@1 us/1:x@1 us/2:y@1 eu/1:b@2 eu/1:b@3 us/1:x@3 us/2:y@3 eu/1:b@4');
SELECT backfill_snapshots('eu/1:a@1 us/1:x@1 us/2:y@1 eu/1:b@2 us/1:z@2 eu/1:b@3 us/1:x@3 us/2:y@3 eu/1:b@4 us/2:y@4');
SELECT backfill_snapshots('eu/1:c@5 us/2:w@5', $$scope => '{"region": "eu"}'$$), scopes();

-- A plain delta stands in the way of its own region only.
CALL new_regions();
SELECT left(delta('5', 'eu/1:a'), 9), apply('us/1:x@1');
SELECT refused_code($$SELECT apply('eu/2:b@1')$$);

-- With consume, other scopes' rows stay.  A bad key is skipped, and a correction stands, within a scope too.
CALL new_regions($$on_bad_key => 'skip', keep_if_null => '*'$$);
SELECT apply('eu/1:a,p@1 eu/1:b@2 us/1:x@1', $$scope => '{"region": "eu"}', consume => true$$), rows_in('feed');
SELECT snapshot('3', 'eu/1:c eu/1:d eu/:e 1:f us/1:x');
SELECT rejected FROM zipper_loads WHERE date = jan(3);
SELECT correct('1', '3', 'us/1:z'), scopes();

-- Scopes can be declared later.  The loads before then covered them all.
DROP TABLE history CASCADE;
SELECT FROM zipper_create('history', 'source', 'region, id');
SELECT left(snapshot('3', 'eu/1:a us/1:x'), 9);
SELECT refused($$SELECT snapshot('4', 'eu/1:a', 'scope => ''{"region": "eu"}''')$$);
SELECT FROM zipper_register('history', scope_columns => 'region');
SELECT snapshot('5', 'eu/1:b');
SELECT snapshot('1', 'cn/1:p', 'allow_past => true');
SELECT refused($$SELECT zipper_register('history', scope_columns => 'v')$$);

-- An empty snapshot covers no scope, so it must not make the history look fresh.
SELECT left(snapshot('9', ''), 9);
SELECT latest_date FROM zipper_tables;

-- A call names one scope, and not a list of them.
SELECT refused_code($$SELECT snapshot('9', 'eu/1:a', $s$scope => '{"region": ["eu", "us"]}'$s$)$$);

-- The events that a rollback leaves of a call still make an earlier snapshot late.
CREATE TABLE changes (region text, id integer, v text, dt date);
SELECT FROM zipper_create('fed', 'changes', 'region, id', scope_columns => 'region', date_column => 'dt');
INSERT INTO changes VALUES ('eu', 1, 'a', jan(3)), ('eu', 1, 'b', jan(9)), ('us', 1, 'x', jan(4)), ('us', 1, 'y', jan(9));
SELECT * FROM zipper_apply('fed', 'changes');
INSERT INTO changes VALUES ('eu', 1, 'z', jan(2)), ('us', 1, 'z', jan(1));
SELECT * FROM zipper_rollback('fed', jan(5), scope => '{"region": "eu"}');
SELECT refused($$SELECT zipper_merge('fed', 'changes', jan(2), mode => 'snapshot')$$);  -- before the 3rd
SELECT * FROM zipper_rollback('fed', jan(5));
SELECT refused($$SELECT zipper_merge('fed', 'changes', jan(1), mode => 'snapshot')$$);  -- before the 4th

-- But they hold up no other scope.
INSERT INTO changes VALUES ('cn', 1, 'p', jan(1));
SELECT * FROM zipper_merge('fed', 'changes', jan(1), mode => 'snapshot', scope => '{"region": "cn"}');  -- 1 0 0 0

\i test/regress/end.sql
