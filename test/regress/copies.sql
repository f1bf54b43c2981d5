\set ECHO none
-- For the tests that take a copy of the history, and put it back later.

CREATE PROCEDURE copy_history() LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS saved;
    CREATE TABLE saved AS SELECT * FROM history;
END $$;

CREATE PROCEDURE put_back(emptying text DEFAULT 'DELETE FROM') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE emptying || ' history';
    INSERT INTO history SELECT * FROM saved;
END $$;

-- A call that changes nothing, with its notices.
CREATE FUNCTION next_call() RETURNS text LANGUAGE plpgsql SET client_min_messages = notice AS $$
BEGIN
    PERFORM zipper_rollback('history', jan(99));
    RETURN loaded_days();
END $$;
\set ECHO all
