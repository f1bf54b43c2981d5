-- Source values are cast as INSERT casts them, and must survive it.
\i test/regress/begin.sql

-- Merges one value twice, and shows what was stored, or the error.
CREATE FUNCTION stored(source_type text, value text, history_type text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    DROP TABLE IF EXISTS typed, history;
    EXECUTE format('CREATE TABLE typed (id integer, price %s)', source_type);
    EXECUTE format('CREATE TABLE history (id integer, price %s, start_date date, end_date date)', history_type);
    EXECUTE format('INSERT INTO typed VALUES (1, %L)', value);
    outcome := refused($call$SELECT zipper_merge('history', 'typed', jan(1), key => 'id')$call$);
    IF outcome <> 'NOT REFUSED' THEN
        RETURN outcome;
    END IF;
    PERFORM zipper_merge('history', 'typed', jan(2));
    RETURN rows_of('SELECT price FROM history');
END $$;

-- These survive, and the second merge finds them unchanged.
SELECT source_type, history_type, stored(source_type, value, history_type) FROM (VALUES
    ('integer', '7', 'bigint'), ('bigint', '7', 'smallint'), ('integer', '7', 'numeric(10,2)'), ('integer', '7', 'text'),
    ('numeric', '1.2', 'numeric(10,2)'), ('numeric', '1.230', 'numeric(10,2)'), ('numeric', '7.0', 'integer'),
    ('numeric', NULL, 'integer'), ('real', '0.5', 'double precision'), ('double precision', '0.25', 'numeric'),
    ('text', 'abc', 'varchar(3)'), ('varchar(9)', 'abc', 'text'), ('text', 'ab', 'char(4)'), ('char(4)', 'ab', 'text'),
    ('date', '2024-05-06', 'timestamp'), ('timestamp', '2024-05-06 00:00', 'date'), ('boolean', 't', 'text'),
    ('json', '{"a": 1}', 'jsonb'), ('jsonb', '{"a":1}', 'json'), ('json', '{"a":1}', 'text'),
    ('integer[]', '{1,2}', 'bigint[]')) casts (source_type, value, history_type);

-- These do not.
SELECT stored('numeric', '1.234', 'numeric(10,2)');
SELECT stored('numeric(10,3)', '1.234', 'numeric(10,2)');
SELECT stored('numeric', '1.5', 'integer');
SELECT stored('double precision', '0.1', 'real');
SELECT stored('bigint', '9007199254740993', 'double precision');
SELECT stored('timestamp', '2024-05-06 07:08', 'date');
SELECT stored('timestamp', '2024-05-06 07:08:09.5', 'timestamp(0)');
SELECT stored('text', 'abc  ', 'varchar(3)');
SELECT stored('numeric[]', '{1.5}', 'integer[]');

-- These fail in the cast itself.
SELECT stored('text', 'abcd', 'varchar(3)');
SELECT stored('bigint', '3000000000', 'integer');

-- INSERT has no cast for these.
SELECT stored('text', '7', 'integer');
SELECT stored('integer', '1', 'boolean');

-- A value is checked even when it would round to the stored one.
SELECT stored('numeric', '1.23', 'numeric(10,2)');
UPDATE typed SET price = 1.234;
SELECT refused_code($$SELECT zipper_merge('history', 'typed', jan(3))$$);
SELECT refused_code($$SELECT zipper_diff('history', 'typed', jan(3))$$);

-- Values compare by image after the cast: 1.0 and 1.00 differ, unless the history's type makes them one.
UPDATE typed SET price = 1.230;
SELECT * FROM zipper_merge('history', 'typed', jan(3));  -- unchanged
SELECT stored('numeric', '1.0', 'numeric');
UPDATE typed SET price = 1.00;
SELECT * FROM zipper_merge('history', 'typed', jan(3));  -- updated

-- A domain's constraint is checked.
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
SELECT stored('integer', '7', 'positive'), stored('positive', '7', 'bigint'), split_part(stored('integer', '-7', 'positive'), ':', 1);

-- Keys are cast and checked too.
DROP TABLE history;
CREATE TABLE history (id integer, v text, start_date date, end_date date);
CREATE TABLE wide_keys (id numeric, v text);
INSERT INTO wide_keys VALUES (1, 'a'), (2.0, 'x');
SELECT zipper_merge('history', 'wide_keys', jan(1), key => 'id'), zipper_merge('history', 'wide_keys', jan(2));
UPDATE wide_keys SET id = 2.4 WHERE v = 'x';
SELECT refused($$SELECT zipper_merge('history', 'wide_keys', jan(3))$$);

-- INSERT would keep only the time of a timestamp, and so miss a change of its date.
SELECT stored('timestamp', '2024-01-01 10:00', 'time');

\i test/regress/end.sql
