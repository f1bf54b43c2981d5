# shellcheck shell=bash
# zipper neither deadlocks with, nor fails, work that only reads a history or has nothing to do with one.

# shellcheck source=test/races/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

# Each of these locks out the history's queries, and changes its views.
declare -A CHANGES=(
	[merge]=$MERGE_DAY2
	[add]='ALTER TABLE history ADD extra text'
	[retype]='ALTER TABLE history ALTER value TYPE varchar(9)'
	[rename]='ALTER TABLE history RENAME value TO label'
	[hand_over]='ALTER TABLE history OWNER TO pg_monitor'
)

prepare_for_change() {
	run admin "SELECT zipper_register('history', on_new_column => 'add');
	           SELECT zipper_create_views('history');
	           ALTER TABLE day2 ADD note text"
}

# A query has the view, and waits for the table behind the change.
query_during_change() {
	prepare_for_change
	connect third
	run third 'BEGIN; SELECT count(*) FROM history'
	send_until_blocked first "${CHANGES[$change]}"
	send second 'SELECT count(*) FROM history_current'
	eventually waits_or_has_answered second
	run third COMMIT
	expect_success first
	expect_answer second 2
}

# A transaction reads the table and the views in an order of its own.
transaction_during_change() {
	prepare_for_change
	run second "BEGIN; SELECT count(*) FROM $read_first"
	send_until_blocked first "${CHANGES[$change]}"
	expect second 'SELECT count(*) FROM history_current, history_periods, history' 8
	run second COMMIT
	expect_success first
}

# The statement that shuts the query out is not the one that changes the view.
query_during_migration() {
	prepare_for_change
	run first "BEGIN; ALTER TABLE history ALTER value SET DEFAULT ''"
	send_until_blocked second 'SELECT count(*) FROM history_current'
	run first 'ALTER TABLE history ADD extra text; COMMIT'
	expect_answer second 2
}

# read_until_changed NAME STATEMENTS: one transaction after another
read_until_changed() {
	connect "$1"
	send "$1" "DO \$\$
		BEGIN
			WHILE to_regclass('finished') IS NULL LOOP
				$2;
				COMMIT;
			END LOOP;
		END \$\$"
	wait_until "query ~ '^DO' FROM pg_stat_activity WHERE pid = ${backend_pid[$1]}"
}

# No moment is free of readers, and each has its own order.
busy_readers() {
	local name
	prepare_for_change
	read_until_changed by_view 'PERFORM FROM history_current, pg_sleep(0.002)'
	read_until_changed by_table 'PERFORM FROM history, history_periods'
	read_until_changed by_both 'PERFORM FROM history_at(now()), pg_sleep(0.002);
	                            PERFORM FROM history_periods, history_current'
	run first "${CHANGES[merge]}; ${CHANGES[add]}; CREATE TABLE finished ()"
	for name in by_view by_table by_both; do
		expect_success "$name"
	done
}

# The change has the table and waits for a view, and only then does the view's holder want the table.
cycle_closes_late() {
	prepare_for_change
	run second "BEGIN; COMMENT ON COLUMN history_current.id IS 'held'"
	send_until_blocked first "${CHANGES[add]}"
	expect second 'SELECT count(*) FROM history' 2
	run second COMMIT
	expect_success first
}

# The transaction's own earlier lock makes a deadlock certain, and it is not the query that fails.
query_survives_earlier_lock() {
	prepare_for_change
	run first 'BEGIN; TRUNCATE history'
	send_until_blocked second 'SELECT count(*) FROM history_current'
	expect first "${CHANGES[add]}" 'ERROR:  40P01'
	run first ROLLBACK
	expect_answer second 2
}

waits_or_has_answered() {
	read -r -t 0 -u "${from_client[$1]}" || holds "is_waiting(${backend_pid[$1]})"
}

# during_change RACE CHANGE [RELATION]
during_change() {
	local change=$2 read_first=${3-}
	at_level 'read committed' "$1"
}

# Had zipper taken a weak lock on the table first, each would wait for the other's.
unrelated_alters_queue() {
	connect third
	run third 'BEGIN; SELECT count(*) FROM day2'
	send_until_blocked first 'ALTER TABLE day2 OWNER TO pg_monitor'
	send_until_blocked second 'ALTER TABLE day2 OWNER TO postgres'
	run third COMMIT
	expect_success first
	expect_success second
}

unrelated_ddl_needs_no_rights() {
	run admin 'CREATE ROLE outsider; GRANT ALL ON SCHEMA work TO outsider;
	           REVOKE ALL ON zipper_internal.log, zipper_internal.log_in_force FROM PUBLIC;
	           REVOKE ALL ON SCHEMA zipper_internal FROM PUBLIC'
	ask first 'SET ROLE outsider; CREATE TABLE own (id integer, a text, b text);
	           ALTER TABLE own ADD c text, DROP a, ALTER b TYPE varchar(9), OWNER TO outsider;
	           ALTER TABLE own RENAME b TO d; ALTER TABLE own RENAME TO mine; DROP TABLE mine CASCADE'
	local outcome=$answer
	run admin 'GRANT SELECT, INSERT ON zipper_internal.log TO PUBLIC;
	           GRANT SELECT ON zipper_internal.log_in_force TO PUBLIC;
	           GRANT USAGE ON SCHEMA zipper_internal TO PUBLIC'
	expect_equal 'the statements' "$outcome" ''
}

# Each transaction reads and writes the log between the other's steps.
other_history_does_not_conflict() {
	local name day
	for name in first second; do
		run admin "SELECT zipper_create('${name}_history', 'day2', key => 'id');
		           CREATE TABLE ${name}_spare (id integer)"
		run "$name" BEGIN
	done
	for day in 1 2; do
		for name in first second; do
			run "$name" "SELECT zipper_merge('${name}_history', 'day$day', nth_day($day))"
		done
	done
	for name in first second; do
		run "$name" "ALTER TABLE ${name}_spare ADD value text; DROP TABLE ${name}_spare"
	done
	run first COMMIT
	run second COMMIT
	expect admin 'SELECT count(*) FROM zipper_tables WHERE latest_date = nth_day(2)' 2
}
