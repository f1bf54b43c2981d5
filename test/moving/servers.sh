# shellcheck shell=bash
# Moves to another server: streaming replication and pg_upgrade.

# shellcheck source=test/moving/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

standby_has_caught_up() {
	ask moved "SELECT pg_last_wal_replay_lsn() >= '$1'"
	[[ $answer == t ]]
}

standby() {
	local diff="SELECT * FROM zipper_diff('history', 'feed', nth_day(4)) ORDER BY key" expected setting
	create_histories
	server_create_standby standby main
	server_start standby
	expect_contents --host="$(server_dir standby)"

	ask keeper "$diff"
	expected=$answer
	[[ $expected == *update* ]] || fail "day 4 should change something: $expected"
	for setting in 'zipper.sift = off' 'zipper.sift = on' 'min_parallel_table_scan_size = 0' \
		'zipper.debug_spill = on'; do
		expect moved "SET $setting; $diff" "$expected"
	done
	expect moved "SELECT count(*) FROM zipper_check('history')" 0
	expect moved "$(merge_of 4)" 'ERROR:  25006'

	run keeper "$(merge_of 4)"
	ask admin 'SELECT pg_current_wal_flush_lsn()'
	eventually standby_has_caught_up "$answer"
	expect_days '1 2 3 4' moved
	expect moved "$diff" ''
	expect moved "SELECT * FROM zipper_diff_dates('history', nth_day(3), nth_day(4)) ORDER BY key" \
		"$expected"

	psql -X -q --host="$(server_dir standby)" --output=/dev/null --command='SELECT pg_promote()'
	run moved "$(merge_of 5)"
	expect_days '1 2 3 4 5' moved
	server_remove standby
}

# Recent minor releases mark every column with an option that a server released earlier rejects.
knows_column_versions() {
	grep -q pg_attver "$("$1" --includedir-server)/catalog/pg_attribute.h"
}

has_checksums() {
	"$(server_bin_dir "$1")/pg_controldata" "$(server_data_dir "$1")" | grep -q 'checksum version: *1'
}

upgrade() {
	create_histories
	run admin 'DROP DATABASE IF EXISTS copy'
	disconnect_all
	server_stop main
	server_create newer "$UPGRADE_TO"

	# PostgreSQL 18 turned checksums on by default, and pg_upgrade wants both sides alike.
	if has_checksums newer && ! has_checksums main; then
		quietly as_server_user "$(server_bin_dir newer)/pg_checksums" --disable --no-sync \
			--pgdata="$(server_data_dir newer)"
	fi
	as_server_user env --chdir="$(server_dir newer)" PGOPTIONS= \
		"$(server_bin_dir newer)/pg_upgrade" --username=postgres --socketdir="$(server_dir newer)" \
		--old-bindir="$(server_bin_dir main)" --old-datadir="$(server_data_dir main)" \
		--new-bindir="$(server_bin_dir newer)" --new-datadir="$(server_data_dir newer)" \
		>"$scratch/upgrade" 2>&1 ||
		fail "$(tail -n 12 "$scratch/upgrade"
			find "$(server_dir newer)" -name 'pg_upgrade_dump_*.log' -exec grep -h error: {} +)"

	server_start newer
	server_use newer
	expect_contents
	expect_work_goes_on
	server_remove newer
}
