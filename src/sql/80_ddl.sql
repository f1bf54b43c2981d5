CREATE FUNCTION zipper_internal.follow_ddl()
RETURNS event_trigger LANGUAGE c AS 'MODULE_PATHNAME', 'zipper_follow_ddl';
COMMENT ON FUNCTION zipper_internal.follow_ddl IS
    'Internal: keeps settings, readers and ledgers in step with ALTER and DROP';

CREATE EVENT TRIGGER zipper_before_alter ON ddl_command_start WHEN TAG IN ('ALTER TABLE', 'DROP TABLE')
    EXECUTE FUNCTION zipper_internal.follow_ddl();
CREATE EVENT TRIGGER zipper_after_alter ON ddl_command_end
    WHEN TAG IN ('ALTER TABLE', 'ALTER SCHEMA', 'ALTER EXTENSION')
    EXECUTE FUNCTION zipper_internal.follow_ddl();
CREATE EVENT TRIGGER zipper_after_drop ON sql_drop
    EXECUTE FUNCTION zipper_internal.follow_ddl();
CREATE EVENT TRIGGER zipper_before_grant ON ddl_command_start WHEN TAG IN ('GRANT', 'REVOKE')
    EXECUTE FUNCTION zipper_internal.follow_ddl();
COMMENT ON EVENT TRIGGER zipper_before_alter IS 'Locks a history with its views, and lets its columns change under them';
COMMENT ON EVENT TRIGGER zipper_after_alter IS 'Makes a history''s settings, readers and ledger follow its names and columns';
COMMENT ON EVENT TRIGGER zipper_after_drop IS 'Forgets dropped histories, and drops their ledgers';
COMMENT ON EVENT TRIGGER zipper_before_grant IS 'Lets a dump of version 1.0.0 grant and revoke zipper''s functions';
