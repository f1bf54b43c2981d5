-- Seeded random text in every text argument is accepted or cleanly refused, and is never run.
\i test/regress/begin.sql
\i test/regress/random_text.sql

CREATE TABLE feed (id integer, v text, extra text, dt date, op text, seq integer);
INSERT INTO feed VALUES (1, 'a', 'e', jan(1), 'I', 1);
CREATE TABLE history (id integer, v text, extra text, start_date text, end_date text, is_current boolean, version integer);
SELECT zipper_register('history', key => 'id', open_end => '9999-12-31', end_inclusive => false,
                       date_column => 'dt', op_column => 'op', order_by => 'seq');

CREATE VIEW valid_texts (argument, valid) AS
VALUES ('history', 'scratch."made"'), ('name', 'scratch.fixed'), ('key', '"id"'), ('mode', 'delta'),
       ('date_column', 'dt'), ('op_column', 'op'), ('order_by', 'seq, "dt"'),
       ('start_column', 'start_date'), ('end_column', 'end_date'), ('open_end', '9999-12-31'),
       ('time_zone', 'Asia/Shanghai'), ('ignore_columns', 'v, extra'), ('overwrite_columns', 'extra'),
       ('current_column', 'is_current'), ('version_column', 'version'), ('on_delete', 'purge'),
       ('on_new_column', 'add'), ('on_missing_column', 'set_null'), ('partition_by', 'month'), ('storage', 'heap'),
       ('grain', 'day'), ('period_column', 'valid'), ('deleted_column', 'gone'), ('surrogate_column', 'row_id'),
       ('scope_columns', 'id'), ('on_stale', 'ignore'), ('delete_values', 'D, gone'), ('keep_if_null', 'v, extra'),
       ('unchanged_value', 'as before'), ('on_bad_key', 'skip'), ('left_columns', 'id'), ('right_columns', 'id');

-- Each call's other arguments, and a statement that uses whatever the call stored.
CREATE VIEW calls (routine, fixed, afterwards) AS
VALUES ('zipper_merge', '{"history": "history", "source": "feed", "date": "2024-01-01"}'::jsonb, 'SELECT'),
       ('zipper_diff', '{"history": "history", "source": "feed", "date": "2024-01-01"}', 'SELECT'),
       ('zipper_backfill', '{"history": "history", "source": "feed"}', 'SELECT'),
       ('zipper_apply', '{"history": "history", "source": "feed"}', 'SELECT'),
       ('zipper_correct', '{"history": "history", "source": "feed", "from_date": "2024-01-01"}', 'SELECT'),
       ('zipper_check', '{"history": "history"}', 'SELECT'),
       ('zipper_prepare', '{"history": "history", "source": "feed"}', 'SELECT'),
       ('zipper_create_as_of_view', '{"history": "history", "date": "2024-01-01"}', 'SELECT'),
       ('zipper_create_join_view', '{"name": "joined", "left_history": "history", "right_history": "history"}', 'SELECT'),
       ('zipper_register', '{"history": "history"}', $$SELECT zipper_merge('history', 'feed', jan(1))$$),
       ('zipper_create', '{"history": "made", "source": "feed", "key": "id"}', $$SELECT zipper_merge('made', 'feed', jan(1))$$);

-- From the catalog, so that a new argument cannot go untested.
CREATE VIEW text_arguments AS
SELECT proname::text AS routine, prokind, proargnames[position] AS argument
FROM pg_proc, generate_series(1, 40) position
WHERE proname ~ '^zipper_' AND proargtypes[position - 1] = 'text'::regtype;
SELECT count(*), count(*) FILTER (WHERE valid IS NULL OR fixed IS NULL) AS untested
FROM text_arguments LEFT JOIN valid_texts USING (argument) LEFT JOIN calls USING (routine);

-- Round 0 sends the valid text itself.
CREATE FUNCTION fuzz(OUT routine_name text, OUT round_number integer, OUT outcome text) RETURNS SETOF record
LANGUAGE plpgsql AS $$
DECLARE
    target record;
    sent text;
BEGIN
    FOR target IN SELECT * FROM text_arguments JOIN valid_texts USING (argument) JOIN calls USING (routine) LOOP
        FOR round IN 0 .. current_setting('fuzz.rounds')::integer LOOP
            sent := CASE round WHEN 0 THEN target.valid
                    ELSE mangled(target.valid, concat(target.routine, target.argument, round)) END;
            SELECT format('%s %s(%s)', CASE target.prokind WHEN 'p' THEN 'CALL' ELSE 'SELECT' END, target.routine,
                          string_agg(format('%I => %L', key, value), ', '))
            INTO sent FROM jsonb_each_text(target.fixed || jsonb_build_object(target.argument, sent));
            routine_name := target.routine;
            round_number := round;
            outcome := reception(ARRAY[sent, target.afterwards]);
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;

-- Every call both accepts and refuses something, and has no other outcome.
SELECT routine_name, string_agg(DISTINCT outcome, ', ' ORDER BY outcome) FROM fuzz() GROUP BY 1 ORDER BY 1;
SELECT nextval('canary');

\i test/regress/end.sql
