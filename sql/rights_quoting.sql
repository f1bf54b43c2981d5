-- Names, settings and values that hold quotes or SQL are only ever names, settings and values.
\i test/regress/begin.sql
CREATE SEQUENCE canary;

-- Runs a history's whole life with the text in every name and value, and says what became of it.
CREATE FUNCTION life_with(odd text) RETURNS text LANGUAGE plpgsql AS $life$
DECLARE
    history text := format('%I.%I', odd, odd || 'h');
    source text := format('%I.%I', odd, odd || 's');
    story text;
BEGIN
    EXECUTE format('CREATE SCHEMA %I', odd);
    EXECUTE format('CREATE TABLE %s (%I text, %I varchar, %I date, %I text, %I integer)',
                   source, odd || 'key', odd, odd || 'dt', odd || 'op', odd || 'seq');
    EXECUTE format($$INSERT INTO %s VALUES ($1, $1, jan(1), 'I', 1), ($1, 'b', jan(2), 'U', 1)$$, source) USING odd;
    PERFORM zipper_create(history, source::regclass, key => quote_ident(odd || 'key'),
                          start_column => quote_ident(odd || 'from'), end_column => quote_ident(odd || 'to'),
                          current_column => quote_ident(odd || 'now'), version_column => quote_ident(odd || 'n'),
                          date_column => quote_ident(odd || 'dt'), op_column => quote_ident(odd || 'op'),
                          order_by => quote_ident(odd || 'seq'), on_new_column => 'add', partition_by => 'year');
    EXECUTE format('ALTER TABLE %s ALTER %I TYPE text', source, odd);
    EXECUTE format('ALTER TABLE %s ADD %I text', source, odd || 'new');
    CALL zipper_backfill(history::regclass, source::regclass);
    EXECUTE format('SELECT %I = $1 FROM %s', odd, zipper_create_as_of_view(history::regclass, jan(1)))
        INTO story USING odd;

    story := concat_ws(' ', story,
        (SELECT key = jsonb_build_object(odd || 'key', odd) AND changed_columns = ARRAY[odd]
         FROM zipper_diff_dates(history::regclass, jan(1), jan(2))),
        (SELECT count(*) FROM zipper_check(history::regclass, strict => true)),
        zipper_rollback(history::regclass, jan(1)),
        (SELECT old_row ->> odd = odd FROM zipper_diff(history::regclass, source::regclass, jan(2))));

    EXECUTE format('ALTER TABLE %s RENAME %I TO %I', history, odd || 'to', odd || 'end');
    story := story || ' ' || rows_of(format('SELECT %I FROM %I.%I(jan(9))', odd || 'end', odd, odd || 'h_as_of'));
    EXECUTE format('DROP SCHEMA %I CASCADE', odd);
    RETURN story;
END $life$;

-- All of these must tell the story that a plain name does.
SELECT life_with('plain');
SELECT life_with($$'||nextval('canary')||'$$);
SELECT life_with($$"; SELECT nextval('canary'); --$$);
SELECT life_with('$$ $body$ $zipper$ $function$ $1');
SELECT life_with(E'*/ %s %1$I%n, {a}.\n/*');
SET standard_conforming_strings = off;
SET quote_all_identifiers = on;
SELECT life_with(E'\\''\\');
RESET standard_conforming_strings;
RESET quote_all_identifiers;

-- Settings that are not names.
CREATE TABLE texts (id integer, v text, start_date text, end_date text);
SELECT zipper_register('texts', key => 'id', end_inclusive => false, open_end => $$9999' || nextval('canary') || '$$);
SELECT zipper_create_views('texts');
CALL fill_source('1:a');
SELECT * FROM zipper_merge('texts', 'source', jan(1));
SELECT * FROM texts_current;
SELECT refused_code($$SELECT zipper_create('h', 'source', key => 'id', time_zone => $x$UTC' || nextval('canary') || '$x$)$$);
SELECT refused_code($$SELECT zipper_create('h', 'source', key => 'id', partition_by => $x$month); SELECT nextval('canary'$x$)$$);
SELECT refused_code($$SELECT zipper_create('h', 'source', key => 'id', storage => $x$fillfactor = 50); SELECT (nextval('canary')$x$)$$)
       ~ '^ERROR (22023|0A000)$';

-- Expressions where names belong.
CALL new_history();
SELECT refused_code($$SELECT zipper_merge('history', 'source', jan(1), order_by => $x$nextval('canary')$x$)$$) ~ '^ERROR (22023|42703)$';
SELECT refused_code($$SELECT zipper_merge('history', 'source', jan(1), date_column => $x$jan(nextval('canary')::int)$x$)$$) ~ '^ERROR (22023|42703)$';
SELECT refused_code($$SELECT zipper_check('history', key => $x$id, nextval('canary')$x$)$$) ~ '^ERROR (22023|42703)$';

-- Nothing above has drawn a number.
SELECT nextval('canary');

\i test/regress/end.sql
