-- Late and corrected days, with allow_past.
\i test/regress/begin.sql

\set past '''allow_past => true'''

-- A late day splits a version.
CALL new_history();
SELECT * FROM load(1, '1:a');
SELECT * FROM load(3, '1:a');
SELECT refused_load(2, '1:b');
SELECT * FROM load(2, '1:b', :past);  -- a[1,2) b[2,3) a[3,∞)
SELECT * FROM load(2, '1:b', :past);  -- no change
SELECT * FROM load(2, '1:c', :past);  -- a[1,2) c[2,3) a[3,∞)
SELECT * FROM load(2, '1:a', :past);  -- a[1,∞)

-- Days in reverse order.
CALL new_history();
SELECT * FROM load(3, '1:c');
SELECT * FROM load(2, '1:b', :past);
SELECT * FROM load(1, '1:a', :past);  -- a[1,2) b[2,3) c[3,∞)

-- A correction joins the version before it, or the one after it.
SELECT * FROM load(2, '1:a', :past);  -- a[1,3) c[3,∞)
SELECT * FROM load(2, '1:c', :past);  -- a[1,2) c[2,∞)
SELECT * FROM load(1, '1:c', :past);  -- c[1,∞)
SELECT * FROM load(1, '1:a', :past);  -- a[1,2) c[2,∞)

-- A late day holds up to the next loaded date.  Key 2 gets a hole, and key 3 lives only there.
CALL new_history('end_inclusive => true');
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(9, '1:a 2:x');
SELECT * FROM load(4, '1:b 3:y', :past);  -- 1:a[1,3] 1:b[4,8] 1:a[9,∞] 2:x[1,3] 2:x[9,∞] 3:y[4,8]
SELECT * FROM load(6, '1:b 2:x', :past);  -- 2:x[6,∞] 3:y[4,5]
SELECT * FROM load(4, '1:a 2:x', :past);  -- 1:a[1,5] 1:b[6,8] 1:a[9,∞] 2:x[1,∞]
SELECT loaded_days();
SELECT latest_date FROM zipper_tables;

-- The mass-delete guard holds for a late day too.
SELECT refused_load(5, '', :past);

-- Facts point at rows, so rows keep their identity.  row_id stands for a surrogate key.
DROP TABLE history CASCADE;
CREATE TABLE history (id integer, v text, start_date date, end_date date, row_id serial);
SELECT * FROM load(1, '1:a', $$key => 'id'$$);
SELECT * FROM load(3, '1:a');
SELECT * FROM load(5, '1:c');
CREATE TABLE named_rows AS SELECT row_id, 'row_' || v AS name FROM history;
CREATE VIEW identities AS SELECT *, coalesce(name, 'new') || ':' || v AS label FROM history LEFT JOIN named_rows USING (row_id);
-- A correction updates in place.
SELECT counts FROM load(5, '1:d');
SELECT chains('identities', 'label');  -- row_a:a[1,5) row_c:d[5,∞)
-- On a split the earlier part keeps the row.
SELECT counts FROM load(2, '1:b', :past);
SELECT chains('identities', 'label');  -- row_a:a[1,2) new:b[2,3) new:a[3,5) row_c:d[5,∞)
-- On a rejoin the earlier row survives.
SELECT counts FROM load(2, '1:a', :past);
SELECT chains('identities', 'label');  -- row_a:a[1,5) row_c:d[5,∞)
-- A version that starts earlier than was known is still the same row.
SELECT counts FROM load(4, '1:d', :past);
SELECT chains('identities', 'label');  -- row_a:a[1,4) row_c:d[4,∞)

-- What cannot be known is refused even so: a late delta, and a snapshot whose next load is a delta.
CALL new_history();
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(3, '1:b 2:x');
SELECT * FROM load(5, '1:c', $$mode => 'delta'$$);
SELECT refused_load(2, '1:z', $$mode => 'delta', allow_past => true$$);
SELECT refused_load(4, '1:z 2:x', $$mode => 'snapshot', allow_past => true$$);
SELECT refused_load(3, '1:z 2:x', $$mode => 'snapshot', allow_past => true$$);

-- A delta further on does no harm, as a snapshot lies between.
SELECT * FROM load(2, '1:z 2:x', $$mode => 'snapshot', allow_past => true$$);

-- A date counts as a snapshot if any of its loads was one.
SELECT * FROM load(5, '1:c 2:x', $$mode => 'snapshot'$$);
SELECT * FROM load(5, '2:y', $$mode => 'delta'$$);
SELECT * FROM load(4, '1:c 2:x', $$mode => 'snapshot', allow_past => true$$);  -- 1:b[3,4) 1:c[4,∞)

-- Every order of three days, with either end bound, gives one history.
CREATE FUNCTION play(days integer[], inclusive boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    snapshots text[] := ARRAY['1:a 2:x 3:p 4:k', '1:b 3:p 4:NULL 5:m', '1:a 2:x 3:q 4:NULL'];
    day integer;
BEGIN
    CALL new_history('end_inclusive => ' || inclusive);
    FOREACH day IN ARRAY days LOOP
        PERFORM load(day * 2, snapshots[day], 'allow_past => true');
    END LOOP;
    RETURN chains();
END $$;
SELECT play(days::integer[], inclusive), count(*)
FROM unnest('{"{1,2,3}","{1,3,2}","{2,1,3}","{2,3,1}","{3,1,2}","{3,2,1}"}'::text[]) days,
     unnest('{f,t}'::boolean[]) inclusive
GROUP BY 1 ORDER BY 1;

\i test/regress/end.sql
