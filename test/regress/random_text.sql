\set ECHO none
-- For the fuzz tests, after begin.sql.  FUZZ_SEED and FUZZ_ROUNDS in the environment widen a run.
\set seed `echo "${FUZZ_SEED:-1}"`
\set rounds `echo "${FUZZ_ROUNDS:-8}"`
SET fuzz.seed = :'seed';
SET fuzz.rounds = :'rounds';

-- Injected SQL would draw from this, and no rollback would hide that.
CREATE SEQUENCE helper.canary;

-- The server's random() differs between versions.
CREATE FUNCTION helper.dice(sides integer, throw text) RETURNS integer LANGUAGE sql
AS $$ SELECT ('x' || left(md5(current_setting('fuzz.seed') || throw), 7))::bit(28)::integer % sides $$;

-- A valid text after up to three random splices.  Wholly random text would never get past a parser's first test.
CREATE FUNCTION helper.mangled(valid text, throw text) RETURNS text LANGUAGE plpgsql AS $body$
DECLARE
    pieces text[] := ARRAY['', '', '', ' ', ' ', ',', '.', '"', '""', '''', '\', ';', '(', ')', '--', '/*', '$$', '$1',
                           '%s', '%n', E'\n', E'\t', E'\x01', '-', '+', ':', '0', '1', '9', '99', '2147483648', 'id', 'V',
                           'null', 'infinity', 'today', ' BC', 'É', '拉链', '😀', repeat('x', 64), repeat('链', 400),
                           $$nextval('canary')$$, $$'||nextval('canary')||'$$, $$";SELECT nextval('canary')--$$];
BEGIN
    FOR splice IN 0 .. dice(3, throw) LOOP
        throw := throw || '.';
        valid := overlay(valid PLACING pieces[1 + dice(cardinality(pieces), throw || 'piece')]
                         FROM 1 + dice(length(valid) + 1, throw || 'from') FOR dice(3, throw || 'for'));
    END LOOP;
    RETURN valid;
END $body$;

-- Runs statements and undoes them.  Returns 'accepted', 'refused', or the whole of an error that shows a bug:
-- an internal one, or one in SQL that zipper wrote.
CREATE FUNCTION helper.reception(statements text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    statement text;
    context text;
BEGIN
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN
        RETURN 'accepted';
    WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
        IF SQLSTATE ~ '^(XX|08|5[38]|22021|42601|42883|42702)' AND SQLERRM !~ '^improper (relation|qualified) name' THEN
            RETURN format('%s gave %s: %s; %s', statements[1], SQLSTATE, SQLERRM, context);
        END IF;
        RETURN 'refused';
END $$;
\set ECHO all
