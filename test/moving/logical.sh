# shellcheck shell=bash
# Logical replication to a second server, "subscriber", which has zipper too.

# shellcheck source=test/moving/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

CREATE_REPLICATED="
	CREATE TABLE events (id integer, value text, at date, n integer);
	CREATE TABLE unrelated (id serial PRIMARY KEY);
	ALTER TABLE events REPLICA IDENTITY FULL;
	SELECT zipper_create('history', 'events', key => 'id', date_column => 'at')"

# start_pair SQL: "publisher" and "moved" each run it, in a database of their own.
start_pair() {
	local name
	disconnect_all
	server_restart main wal_level=logical
	server_remove subscriber
	server_create subscriber
	server_start subscriber wal_retrieve_retry_interval=50ms
	connect admin
	create_empty_database
	connect publisher --dbname=copy
	connect moved --host="$(server_dir subscriber)"
	for name in publisher moved; do
		run_file "$name" scenario/tools.sql
		run "$name" "CREATE SCHEMA work; CREATE EXTENSION zipper SCHEMA public; $1"
	done
}

# subscribe PUBLICATION_CLAUSES: in binary where the server can
subscribe() {
	local options=
	! holds "current_setting('server_version_num')::integer >= 140000" || options='WITH (binary)'
	run publisher "CREATE PUBLICATION everything $1"
	run moved "CREATE SUBSCRIPTION mirror CONNECTION 'host=$PGHOST port=$PGPORT user=postgres dbname=copy'
	           PUBLICATION everything $options"
}

end_subscription() {
	run moved 'DROP SUBSCRIPTION mirror'
}

agrees() {
	local published
	ask publisher "$1"
	published=$answer
	ask moved "$1"
	[[ $answer == "$published" && $answer != *ERROR* ]]
}

has_copied_all() {
	ask moved "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"
	[[ $answer == t ]]
}

# expect_mirrored TABLE...
expect_mirrored() {
	local table
	eventually has_copied_all
	for table; do
		eventually agrees "SELECT t::text FROM $table t ORDER BY 1"
	done
}

# apply_events HISTORY VALUES [OPTIONS]: sets $answer to the messages.
apply_events() {
	answer=$(PGOPTIONS="$PGOPTIONS -c client_min_messages=warning" psql -X -q --dbname=copy --output=/dev/null \
		--command="INSERT INTO events VALUES $2; SELECT zipper_apply('$1', 'events', consume => true${3-})" 2>&1) || true
}

expect_applied() {
	apply_events "$@"
	expect_equal 'the messages' "$answer" ''
}

# apply_after_hint WHAT HISTORY VALUES [OPTIONS]: the load is refused, until its hint is followed.
apply_after_hint() {
	local statement
	apply_events "${@:2}"
	[[ $answer == *"cannot add $1 to publication"* ]] || fail "$1 should be refused: $answer"
	statement=$(sed -n 's/^HINT: .* subscriptions: //p' <<<"$answer")
	run publisher 'INSERT INTO unrelated DEFAULT VALUES'
	expect_mirrored unrelated

	run moved "$statement"
	run publisher "$statement"
	run moved 'ALTER SUBSCRIPTION mirror REFRESH PUBLICATION'
	expect_applied "${@:2}"
}

# Both sides begin with log rows of their own.  In the end the subscriber takes the loads over.
all_tables_published() {
	start_pair "$CREATE_REPLICATED;
		SELECT zipper_create('monthly', 'events', key => 'id', date_column => 'at',
		                     partition_by => 'month', open_end => 'null')"
	subscribe 'FOR ALL TABLES'
	expect_mirrored zipper_tables

	apply_after_hint 'a ledger' history "(1, 'a', nth_day(1)), (1, 'a', nth_day(5)), (2, 'x', nth_day(1))"
	apply_after_hint "a ledger's column" history "(3, 'z', nth_day(1), 7)" ", order_by => 'n'"
	apply_after_hint 'a ledger' monthly "(1, 'a', nth_day(1))"
	apply_after_hint 'a partition' monthly "(1, 'b', nth_day(2))"
	expect_applied monthly "(1, 'c', nth_day(200))"
	expect_mirrored history history_ledger monthly

	# These update and delete rows of a history, of a partition and of a ledger.
	expect_applied history "(2, 'y', nth_day(9))"
	run publisher "SELECT zipper_rollback(history, nth_day(CASE history::text WHEN 'monthly' THEN 1 ELSE 5 END),
	                                      force => true)
	               FROM zipper_tables;
	               SELECT zipper_create('fleeting', 'events', key => 'id');
	               DROP TABLE fleeting CASCADE"
	expect_mirrored history history_ledger monthly monthly_ledger zipper_tables zipper_loads

	end_subscription
	expect moved "INSERT INTO events VALUES (1, 'b', nth_day(3));
	              SELECT * FROM zipper_apply('history', 'events');
	              SELECT string_agg(value, ' ' ORDER BY start_date) FROM history WHERE id = 1" $'0|1|0|0\na b a'
	server_remove subscriber
}

# The same calls on both sides are enough, also once a load has found the history emptied.
prepared_ahead() {
	local name
	start_pair "$CREATE_REPLICATED;
		SELECT zipper_create('monthly', 'events', key => 'id', date_column => 'at', order_by => 'n',
		                     partition_by => 'month', end_inclusive => true, on_new_column => 'add');
		SELECT zipper_prepare('monthly', nth_day(1), nth_day(90))"
	subscribe 'FOR ALL TABLES'
	expect_applied monthly "(1, 'a', nth_day(-9), 1), (1, 'b', nth_day(1), 2), (1, 'c', nth_day(90), 3)"
	expect_mirrored monthly monthly_ledger

	run publisher 'TRUNCATE monthly'
	expect_applied monthly "(2, 'x', nth_day(1), 1)"
	expect_applied monthly "(2, 'y', nth_day(2), 2)"
	run moved 'ALTER TABLE events ADD note text'
	run publisher 'ALTER TABLE events ADD note text'
	apply_after_hint 'a column' monthly "(2, 'z', nth_day(3), 3, 'new')"
	expect_mirrored monthly monthly_ledger zipper_loads
	expect moved 'SELECT count(*) FROM monthly_ledger' 3

	# An adoption makes a ledger for its planned rows.
	for name in moved publisher; do
		run "$name" 'CREATE TABLE planned (id integer, start_date date, end_date date)'
	done
	run publisher "INSERT INTO planned VALUES (1, current_date + 30, NULL)"
	expect publisher "SELECT zipper_register('planned', key => 'id')" 'ERROR:  55000'
	for name in moved publisher; do
		run "$name" "SELECT zipper_prepare('planned', key => 'id')"
	done
	run moved 'ALTER SUBSCRIPTION mirror REFRESH PUBLICATION'
	run publisher "SELECT zipper_register('planned', key => 'id')"
	expect publisher "SELECT zipper_register('monthly', order_by => 'id', force => true)" 'ERROR:  55000'
	expect_mirrored planned planned_ledger

	# With no subscriber left, nobody can lack a table.
	end_subscription
	expect_applied monthly "(2, 'a', nth_day(200), 4)"
	server_remove subscriber
}

# A subscriber that only reads needs no new table, ever.  PostgreSQL 12 cannot publish by the root.
histories_published() {
	local partitioning=", partition_by => 'month'" by_root='WITH (publish_via_partition_root)'
	! holds "current_setting('server_version_num')::integer < 130000" || partitioning='' by_root=''
	start_pair "$CREATE_REPLICATED"
	run publisher "DROP TABLE history CASCADE;
	               SELECT zipper_create('history', 'events', key => 'id', date_column => 'at'$partitioning)"
	subscribe "FOR TABLE history $by_root"

	expect_applied history "(1, 'a', nth_day(1)), (1, 'c', nth_day(70))"
	expect_applied history "(1, 'b', nth_day(40))"
	expect_mirrored history "history_at(nth_day(50))"
	expect moved 'SELECT value FROM history_at(nth_day(50))' b
	end_subscription
	server_remove subscriber
}

# The slot is made once the standby has seen a list of the running transactions.
standby_has_slot() {
	run admin 'SELECT pg_log_standby_snapshot()'
	holds 'catalog_xmin IS NOT NULL FROM pg_replication_slots'
}

subscribed_to_standby() {
	disconnect_all
	server_restart main wal_level=logical
	connect admin
	create_empty_database
	connect publisher --dbname=copy
	run_file publisher scenario/tools.sql
	run publisher "CREATE SCHEMA work; CREATE EXTENSION zipper SCHEMA public; $CREATE_REPLICATED;
	               CREATE PUBLICATION everything FOR ALL TABLES"
	run admin "SELECT pg_create_physical_replication_slot('relay')"
	server_create_standby relay main
	server_start relay wal_level=logical primary_slot_name=relay hot_standby_feedback=on \
		wal_receiver_status_interval=1s
	connect moved --host="$(server_dir relay)" --dbname=copy
	send moved "SELECT FROM pg_create_logical_replication_slot('mirror', 'pgoutput')"
	eventually standby_has_slot

	apply_events history "(1, 'a', nth_day(1))"
	[[ $answer == *'cannot add a ledger to publication'* ]] || fail "the ledger should be refused: $answer"
	server_remove relay
	wait_until 'NOT active FROM pg_replication_slots'
	run admin "SELECT pg_drop_replication_slot('relay')"
}
