\set ECHO none
-- For the tests of rights, after begin.sql: roles, and a way to try a statement as one of them.
-- The files end with drop_roles.sql, which includes end.sql.

CREATE ROLE regress_owner;
CREATE ROLE regress_loader;
CREATE ROLE regress_reader;
CREATE ROLE regress_stranger;
GRANT USAGE, CREATE ON SCHEMA scratch TO PUBLIC;
GRANT USAGE ON SCHEMA helper TO PUBLIC;
ALTER TABLE source OWNER TO regress_owner;

-- Runs a statement as regress_WHO and undoes it.  Says 'allowed' or the SQLSTATE, and whether the
-- rows or the error show a value with 'secret' in it.
CREATE FUNCTION helper.try_as(who text, statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
    shown text := '';
    detail text;
    hint text;
    context text;
BEGIN
    BEGIN
        EXECUTE format('SET LOCAL ROLE %I', 'regress_' || who);
        IF statement ~ '^SELECT' THEN
            shown := rows_of(statement);
        ELSE
            EXECUTE statement;
        END IF;
        RAISE SQLSTATE 'UNDO0';
    EXCEPTION
        WHEN SQLSTATE 'UNDO0' THEN
            outcome := 'allowed';
        WHEN OTHERS THEN
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT,
                                    context = PG_EXCEPTION_CONTEXT;
            outcome := SQLSTATE;
            shown := concat(SQLERRM, detail, hint, context);
    END;
    RETURN outcome || CASE WHEN shown ~ 'secret' THEN ', shows a secret' ELSE '' END;
END $$;

-- Every way to a history named history, with days 1 and 2 loaded, and to its source.
CREATE FUNCTION helper.try_all_as(who text, OUT call text, OUT outcome text) RETURNS SETOF record
LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY[
        $s$SELECT * FROM zipper_merge('history', 'source', jan(3))$s$,
        $s$CALL zipper_backfill('history', 'dated_source', 'dt')$s$,
        $s$SELECT * FROM zipper_rollback('history', jan(1))$s$,
        $s$SELECT * FROM zipper_diff('history', 'source', jan(3))$s$,
        $s$SELECT * FROM zipper_diff_dates('history', jan(1), jan(2))$s$,
        $s$SELECT * FROM zipper_check('history', strict => true)$s$,
        $s$SELECT * FROM history_as_of(jan(1))$s$,
        $s$SELECT * FROM history_between(jan(1), jan(2))$s$,
        $s$SELECT * FROM history_current$s$,
        $s$SELECT * FROM history_periods$s$,
        $s$SELECT * FROM history_20240101$s$,
        $s$SELECT zipper_register('history', on_delete => 'purge')$s$,
        $s$SELECT zipper_unregister('history')$s$,
        $s$SELECT zipper_create_views('history')$s$]
    LOOP
        call := substring(statement FROM '(?:zipper|history)_\w+');
        outcome := try_as(who, statement);
        RETURN NEXT;
    END LOOP;
END $$;

-- The owner's tables for try_all_as.  Every value is a secret, and the third day is waiting.
CREATE PROCEDURE helper.set_up_secrets() LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL ROLE regress_owner;
    CALL new_history();
    PERFORM load(1, '1:secret_a 2:secret_x');
    PERFORM load(2, '1:secret_b 2:secret_x');
    PERFORM zipper_create_as_of_view('history', jan(1));
    CALL fill_source('1:secret_c 2:secret_x');
    CREATE TABLE dated_source AS SELECT *, jan(3) AS dt FROM source;
    RESET ROLE;
END $$;
\set ECHO all
