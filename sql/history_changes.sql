-- A history that is altered, renamed, moved, truncated or dropped.
\i test/regress/begin.sql

ALTER TABLE source ADD COLUMN note text;
CALL new_history($$ignore_columns => 'note', version_column => 'version'$$);
SELECT counts FROM load(1, '1:a');
SELECT counts FROM load(2, '1:b');

-- Settings and readers follow renamed columns.
ALTER TABLE history RENAME id TO user_id;
ALTER TABLE history RENAME v TO "Value";
ALTER TABLE history RENAME note TO remark;
ALTER TABLE history RENAME start_date TO since;
ALTER TABLE history RENAME end_date TO until;
ALTER TABLE history RENAME version TO n;
SELECT key, tracked_columns, ignore_columns, start_column, end_column, version_column FROM zipper_tables;
CREATE VIEW renamed AS SELECT 1 AS user_id, 'c'::text AS "Value", 'r'::text AS remark;
SELECT * FROM zipper_merge('history', 'renamed', jan(3));
SELECT user_id, "Value", since FROM history_as_of(jan(2));
SELECT columns_of('history_current');

-- They follow added, retyped and dropped columns too.
ALTER TABLE history ADD COLUMN extra integer;
ALTER TABLE history ALTER "Value" TYPE varchar(9);
ALTER TABLE history DROP COLUMN remark;
SELECT columns_of('history_periods');
SELECT * FROM history_between(jan(3), jan(3));
SELECT * FROM zipper_merge('history', 'renamed', jan(4));  -- remark is still ignored: 0 0 0 1

-- A dropped column is no longer tracked.
ALTER TABLE history DROP COLUMN "Value";
CREATE VIEW bare AS SELECT user_id, remark FROM renamed;
SELECT * FROM zipper_merge('history', 'bare', jan(5));
SELECT loaded_days();
SELECT tracked_columns FROM zipper_tables;

-- Dropping a column that a setting needs is allowed, and the next merge says what is wrong.
ALTER TABLE history DROP COLUMN until CASCADE;
SELECT refused($$SELECT zipper_merge('history', 'bare', jan(6))$$);
ALTER TABLE source DROP COLUMN note;

-- A renamed or moved history keeps its settings and loads, and its readers go with it.
CALL new_history('end_inclusive => true');
SELECT counts FROM load(5, '1:a');
ALTER TABLE history RENAME TO archive;
SELECT history, end_inclusive, latest_date FROM zipper_tables;
SELECT id, v FROM archive_as_of(jan(5));
CREATE SCHEMA attic;
ALTER TABLE archive SET SCHEMA attic;
SELECT id, v FROM attic.archive_current;
ALTER SCHEMA attic RENAME TO cellar;
SELECT id, v FROM cellar.archive_as_of(jan(5));
SELECT * FROM zipper_merge('cellar.archive', 'source', jan(6));

-- A new table under the old name inherits nothing, and a dropped one is forgotten.
CALL new_history();
SELECT * FROM load(1, '1:z');
DROP SCHEMA cellar CASCADE;
SELECT history, end_inclusive, latest_date FROM zipper_tables;
SELECT DISTINCT history FROM zipper_loads;

-- A truncated history starts afresh, so an earlier date is no past date.
SELECT counts FROM load(9, '1:a', $$mode => 'delta'$$);
TRUNCATE history;
SET client_min_messages = notice;
SELECT * FROM zipper_merge('history', 'source', jan(3));
SET client_min_messages = warning;
SELECT chains(), loaded_days();

-- So does one that was emptied with DELETE.
DELETE FROM history;
SELECT * FROM load(2, '1:b');
SELECT loaded_days();

-- A rewrite is no truncation.
SELECT counts FROM load(4, '1:c');
VACUUM FULL history;
SELECT * FROM load(3, '1:m', 'allow_past => true');  -- b[2,3) m[3,4) c[4,∞)
SELECT loaded_days();

-- One that was truncated and filled by hand is not trusted to match its log: day 6 is in its past.
TRUNCATE history;
INSERT INTO history VALUES (1, 'p', jan(1), jan(8)), (1, 'q', jan(8), '9999-12-31');
SELECT refused_load(6, '1:r');
SELECT * FROM load(9, '1:r');

-- Without event triggers, as on a logical replica, a merge still notices a missing column.
SET session_replication_role = replica;
ALTER TABLE history RENAME id TO user_id;
RESET session_replication_role;
SELECT refused_load(10, '1:r');
SELECT zipper_register('history', key => 'user_id');
SELECT key FROM zipper_tables;

-- Period columns may be retyped.  Greenplum allows that only outside a primary key.
CALL new_history();
ALTER TABLE history DROP CONSTRAINT history_pkey;
SELECT counts FROM load(1, '1:a');
ALTER TABLE history ALTER end_date TYPE timestamp;
ALTER TABLE history ALTER start_date TYPE timestamp;
CALL fill_source('1:b');
SELECT * FROM zipper_merge('history', 'source', jan(2));
SELECT * FROM history_as_of(jan(1));

-- In another time zone that moves them, which the settings must be told.
SET TimeZone = 'Asia/Shanghai';
ALTER TABLE history ALTER start_date TYPE timestamptz, ALTER end_date TYPE timestamptz;
SET TimeZone = 'UTC';
ALTER TABLE history ADD note text;
SELECT zipper_create_views('history');
SELECT refused_code('TABLE history_current'), refused_code('SELECT * FROM history_as_of(jan(1))'),
       refused('TABLE history_periods') ~ 'call zipper_register';
SELECT refused_code($$SELECT zipper_create_as_of_view('history', jan(1))$$),
       refused_code($$SELECT zipper_create_join_view('joined', 'history', 'history')$$);
SELECT zipper_register('history', time_zone => 'Asia/Shanghai', open_end => '9999-12-31');
SELECT (SELECT v FROM history_as_of(jan(1))), (SELECT v FROM history_current), loaded_days();  -- a, b

-- A retype that moves no date leaves the readers working, even beside a row that was added by hand.
CALL new_history();
ALTER TABLE history DROP CONSTRAINT history_pkey;
SELECT counts FROM load(1, '1:b');
INSERT INTO history VALUES (-1, 'unknown', '1900-01-01', '9999-12-31');
ALTER TABLE history ALTER start_date TYPE timestamp;
SELECT count(*) FROM history_current;  -- 2

-- A temporary history.
CREATE TEMPORARY TABLE passing (id integer, v text, start_date date, end_date date);
SELECT zipper_merge('passing', 'source', jan(1), key => 'id'), chains('passing');
DISCARD TEMP;
SELECT history FROM zipper_tables;

\i test/regress/end.sql
