-- zipper_diff's rows, for the relations :old_rows and :new_rows.
CREATE TEMP VIEW differences AS
SELECT CASE WHEN h.id IS NULL THEN 'insert' WHEN s.id IS NULL THEN 'delete' ELSE 'update' END AS action,
       jsonb_build_object('id', coalesce(s.id, h.id)) AS key,
       CASE WHEN h.id = s.id THEN array_remove(ARRAY[:changed_names], NULL) END AS changed_columns,
       CASE WHEN h.id IS NOT NULL THEN jsonb_build_object(:history_pairs) END AS old_row,
       CASE WHEN s.id IS NOT NULL THEN jsonb_build_object(:source_pairs) END AS new_row
FROM :new_rows s FULL JOIN :old_rows h ON h.id = s.id
WHERE (:source_values) IS DISTINCT FROM (:history_values);
