# shellcheck shell=bash
# What the faults share: the connection "loader", and what must hold after each of them.

# shellcheck source=test/scenario/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scenario/lib.sh"

SESSION_STATE="SELECT current_user, md5(string_agg(name || setting, ',' ORDER BY name)),
                      (SELECT count(*) FROM pg_cursors)
               FROM pg_settings WHERE context <> 'internal'"

# Spilling puts temporary files at stake.
connect_loader() {
	PGOPTIONS="$PGOPTIONS -c zipper.sift=on -c zipper.debug_spill=on" connect loader
	run loader "LOAD 'zipper'; LOAD 'plpgsql'"
	ask loader "$SESSION_STATE"
	loader_state=$answer
}

load_first_day() {
	create_feed 4 1000
	run admin "$(merge_of 1)"
	connect_loader
}

# on_new_version EXPRESSION: a constraint that runs it for a version that opens in the middle of day 2.
on_new_version() {
	run admin "ALTER TABLE history ADD CONSTRAINT half_way
	           CHECK (CASE WHEN id = 153 AND start_date = nth_day(2) THEN $1 END)"
}

has_temporary_files() {
	[[ -n $(find "$(server_dir main)"/*/base/pgsql_tmp -mindepth 1 -print -quit 2>/dev/null) ]]
}

has_no_temporary_files() {
	! has_temporary_files
}

expect_nothing_left() {
	eventually has_no_temporary_files
	wait_until "NOT EXISTS (SELECT FROM pg_class WHERE relpersistence = 't')"
	wait_until "NOT EXISTS (SELECT FROM pg_locks WHERE relation = 'history'::regclass
	                        AND mode IN ('ShareRowExclusiveLock', 'ExclusiveLock'))"
	expect loader "$SESSION_STATE" "$loader_state"
}

expect_clean_retry() {
	expect_days 1
	expect_nothing_left
	run loader "$(merge_of 2)"
	expect_days '1 2'
	expect_nothing_left
}

crash_and_restart() {
	server_stop main immediate
	disconnect_all
	server_start main
	connect admin
	connect_loader
}
