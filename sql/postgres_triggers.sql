-- The history's triggers fire, for the rows that change and no others.
\i test/regress/begin.sql

CREATE TABLE audit (n serial, entry text);
-- This finds audit through the caller's search_path, as ordinary triggers do.
CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) VALUES (TG_OP || ' ' || coalesce(NEW.v, OLD.v));
    RETURN NULL;
END $$;
CREATE FUNCTION audited() RETURNS text LANGUAGE sql AS $$
    WITH taken AS (DELETE FROM audit RETURNING *) SELECT coalesce(string_agg(entry, ', ' ORDER BY n), 'nothing') FROM taken
$$;
CALL new_history();
CREATE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON history FOR EACH ROW EXECUTE FUNCTION note_change();

SELECT counts, audited() FROM load(1, '1:a');  -- INSERT a
SELECT counts, audited() FROM load(2, '1:a');  -- nothing
SELECT counts, audited() FROM load(3, '1:b');  -- UPDATE a, INSERT b
SELECT counts, audited() FROM load(3, '1:c');  -- UPDATE c
SELECT counts, audited() FROM load(3, '1:a');  -- DELETE c, UPDATE a
SELECT counts, audited() FROM load(4, '1:d');
SELECT *, audited() FROM zipper_rollback('history', jan(3));  -- DELETE d, UPDATE a
DROP TRIGGER note_change ON history;

-- A statement trigger sees the new rows, and a BEFORE trigger may fill a column of the history's own.
ALTER TABLE history ADD COLUMN stamp text;
CREATE FUNCTION count_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (entry) SELECT count(*) || ' added' FROM added HAVING count(*) > 0;
    RETURN NULL;
END $$;
CREATE FUNCTION stamp_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.v = 'bad' THEN
        RAISE EXCEPTION 'no bad values' USING HINT = 'From the trigger.';
    END IF;
    NEW.stamp := 'stamped ' || NEW.v;
    RETURN NEW;
END $$;
CREATE TRIGGER count_rows AFTER INSERT ON history REFERENCING NEW TABLE AS added EXECUTE FUNCTION count_rows();
CREATE TRIGGER stamp_row BEFORE INSERT ON history FOR EACH ROW EXECUTE FUNCTION stamp_row();
SELECT counts, audited() FROM load(5, '1:a 2:x 3:y');
SELECT counts, audited() FROM load(6, '1:a 2:x 3:y');
SELECT id, stamp FROM history ORDER BY id;

-- A trigger's error reaches the caller, and undoes the day.
SELECT refused_load(7, '1:b 2:bad 3:y');
SELECT chains(), loaded_days();

-- A trigger may merge another history in the middle of a merge.
SELECT zipper_create('mirror', 'source', key => 'id');
CREATE FUNCTION merge_mirror() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM zipper_merge('mirror', 'source', jan(7));
    RETURN NULL;
END $$;
CREATE TRIGGER merge_mirror AFTER UPDATE ON history FOR EACH ROW EXECUTE FUNCTION merge_mirror();
SELECT * FROM load(7, '1:b 2:z 3:y');
SELECT chains('mirror');

-- A rule or trigger that skips rows would break the chains, so the call fails instead.
CALL new_history($$on_delete => 'purge'$$);
SELECT counts FROM load(1, '1:a 2:x');
SELECT counts FROM load(2, '1:b 2:x');
CREATE RULE keep_rows AS ON DELETE TO history DO INSTEAD NOTHING;
SELECT refused($$SELECT zipper_rollback('history', jan(1))$$);
SELECT refused_load(3, '2:x');
DROP RULE keep_rows ON history;
CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
CREATE TRIGGER freeze_closed BEFORE UPDATE ON history FOR EACH ROW WHEN (OLD.end_date < '9999-12-31')
    EXECUTE FUNCTION skip_row();
SELECT refused_code($$SELECT zipper_rollback('history', jan(1))$$);
SELECT refused_code($$SELECT load(2, '1:a 2:x')$$);
SELECT chains(), loaded_days();  -- 1:a[1,2) 1:b[2,∞) 2:x[1,∞)

-- So would a trigger that changes a version on its way in.  It may fill an ignored column.
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.v := upper(NEW.v); RETURN NEW; END $$;
CREATE FUNCTION backdate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.start_date := jan(1); RETURN NEW; END $$;
CALL new_history();
CREATE TRIGGER meddle BEFORE INSERT ON history FOR EACH ROW EXECUTE FUNCTION shout();
SELECT refused_load(2, '1:a');
SELECT zipper_register('history', ignore_columns => 'v');
SELECT * FROM load(2, '1:a');
CREATE TRIGGER backdate BEFORE INSERT ON history FOR EACH ROW EXECUTE FUNCTION backdate();
SELECT refused_code($$SELECT load(3, '1:a 2:b')$$);

-- A feed's trigger may mark a consumed row as done, instead of deleting it.
CALL new_history();
CREATE TABLE feed AS SELECT 1 AS id, text 'a' AS v, jan(1) AS dt;
CREATE FUNCTION mark_done() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE feed SET v = 'done'; RETURN NULL; END $$;
CREATE TRIGGER mark_done BEFORE DELETE ON feed FOR EACH ROW EXECUTE FUNCTION mark_done();
SELECT * FROM zipper_apply('history', 'feed', 'dt', consume => true);  -- 1 0 0 0

\i test/regress/end.sql
