# shellcheck shell=bash
# Races between a merge and those who are not merging that history: DDL, readers and the source's
# writers.

# shellcheck source=test/races/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

column_added_to_history() {
	overtake "ALTER TABLE history ADD note text DEFAULT 'none'" "$MERGE_DAY2"
	expect_answer second '0|1|0|1'
	expect admin "SELECT note FROM history WHERE value = 'b'" none
}

key_renamed() {
	race 'ALTER TABLE history RENAME id TO code; ALTER TABLE day2 RENAME id TO code' \
		"$MERGE_DAY2" '0|1|0|1'
	expect admin 'SELECT key FROM zipper_tables' code
}

# To an older snapshot a rewritten table looks empty, but it has not been truncated.
history_rewritten() {
	race 'ALTER TABLE history ALTER value TYPE varchar(9)' "$MERGE_DAY2" '0|1|0|1'
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	expect_loads '1 2'
}

history_truncated() {
	race 'TRUNCATE history' "$MERGE_DAY2" '2|0|0|0'
	expect_chains '1:b[2,) 2:x[2,)'
	expect_loads 2
}

history_dropped() {
	overtake 'DROP TABLE history' "$MERGE_DAY2"
	expect_answer second 'ERROR:  42P01'
	expect admin 'SELECT count(*) FROM zipper_tables' 0
}

alter_waits_for_merge() {
	overtake "$MERGE_DAY2" 'ALTER TABLE history ADD note text'
	expect_success second
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	expect_loads '1 2'
}

column_added_to_source() {
	overtake 'ALTER TABLE day2 ADD note text' "$MERGE_DAY2"
	expect_answer second 'ERROR:  42703'
	expect_loads 1
}

# reload SOURCE: TRUNCATE hides the old rows from an older snapshot, which cannot see the new
# ones either.  No guard would notice, for an empty delta is fine.
reload() {
	race "TRUNCATE day2; INSERT INTO day2 VALUES (1, 'a'), (2, 'z')" \
		"SELECT * FROM zipper_merge('history', '$1', nth_day(2), mode => 'delta')" '0|1|0|1'
	expect_chains '1:a[1,) 2:x[1,2) 2:z[2,)'
}

source_reloaded() {
	reload day2
}

source_reloaded_under_view() {
	run admin 'CREATE VIEW cleaned AS SELECT id, lower(value) AS value FROM day2'
	reload cleaned
}

source_partition_reloaded() {
	run admin 'CREATE TABLE parted (LIKE day2) PARTITION BY RANGE (id);
	           ALTER TABLE parted ATTACH PARTITION day2 FOR VALUES FROM (0) TO (9)'
	reload parted
}

# Leaves first's merge of day 2 waiting with the old version closed and the new one not yet there.
hold_merge_half_way() {
	run admin "ALTER TABLE history ADD CHECK (CASE WHEN value = 'b' THEN pass_gate() END)"
	connect gatekeeper
	run gatekeeper 'BEGIN; SELECT close_gate()'
	send_until_blocked first "$MERGE_DAY2"
}

let_merge_finish() {
	run gatekeeper COMMIT
	expect_answer first '0|1|0|1'
}

reader_during_merge() {
	run admin "SELECT zipper_create_views('history')"
	hold_merge_half_way
	run second BEGIN
	expect_chains '1:a[1,) 2:x[1,)' second
	expect second 'SELECT value FROM history_as_of(nth_day(2)) WHERE id = 1' a
	expect second "SELECT action FROM zipper_diff('history', 'day2', nth_day(2))" update
	expect second "SELECT count(*) FROM zipper_check('history', strict => true)" 0
	expect second "SELECT count(*) FROM zipper_diff_dates('history', nth_day(1), nth_day(2))" 0

	let_merge_finish
	local view_of_both='SELECT value, latest_date FROM history_current, zipper_tables WHERE id = 1'
	if is_read_committed; then
		expect second "$view_of_both" 'b|2020-01-02'
	else
		expect second "$view_of_both" 'a|2020-01-01'
	fi
}

reader_waits_for_new_column() {
	run admin "SELECT zipper_register('history', on_new_column => 'add');
	           SELECT zipper_create_views('history');
	           ALTER TABLE day2 ADD note text"
	overtake "$MERGE_DAY2" 'SELECT value FROM history_current WHERE id = 1'
	if is_read_committed; then
		expect_answer second b
	else
		expect_answer second a
	fi
}

uncommitted_source_write() {
	run first "BEGIN; UPDATE day2 SET value = 'z' WHERE id = 2"
	expect second "$MERGE_DAY2" '0|1|0|1'
	run first COMMIT
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
}

# The merge reads after it has its lock, as late as the isolation level lets it.
source_written_while_queued() {
	overtake "LOCK history IN SHARE MODE; UPDATE day2 SET value = 'z' WHERE id = 2" "$MERGE_DAY2"
	if is_read_committed; then
		expect_answer second '0|2|0|0'
		expect_chains '1:a[1,2) 1:b[2,) 2:x[1,2) 2:z[2,)'
	else
		expect_answer second '0|1|0|1'
		expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	fi
}

source_written_in_mid_merge() {
	hold_merge_half_way
	run second "UPDATE day2 SET value = 'z'; INSERT INTO day2 VALUES (3, 'z')"
	let_merge_finish
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
}

# Each call of first's stays uncommitted while second makes the same calls on another history.
other_history_does_not_queue() {
	local name table
	for name in first second; do
		table=${name}_history
		run "$name" "BEGIN;
			SELECT zipper_create('$table', 'day2', key => 'id');
			SELECT zipper_merge('$table', 'day1', nth_day(1));
			SELECT zipper_merge('$table', 'day2', nth_day(2));
			SELECT zipper_rollback('$table', nth_day(1));
			SELECT zipper_register('$table', on_new_column => 'add')"
	done
	run second COMMIT
	run first COMMIT
	expect admin "SELECT count(*) FROM zipper_tables
	              WHERE on_new_column = 'add' AND latest_date = nth_day(1)" 2
}

# A role that could queue for the lock would hold up every writer behind it.
stranger_does_not_queue() {
	local call
	run admin 'CREATE ROLE onlooker; GRANT USAGE, CREATE ON SCHEMA work TO onlooker;
	           GRANT SELECT ON history, day2 TO onlooker'
	run first 'BEGIN; LOCK history IN ROW EXCLUSIVE MODE'
	run second "SET ROLE onlooker; SET lock_timeout = '10s'"
	for call in "$MERGE_DAY2" "CALL zipper_backfill('history', 'day2', 'value')" \
		"SELECT zipper_rollback('history', nth_day(1))" \
		"SELECT zipper_register('history', on_delete => 'purge')" \
		"SELECT zipper_unregister('history')" "SELECT zipper_create_views('history')" \
		'ALTER TABLE history DROP value'; do
		expect second "$call" 'ERROR:  42501'
	done
}
