# shellcheck shell=bash
# Tests that need several connections, or programs beside the server.  A script sources this, calls
# begin_scenarios, then scenario for each of its tests, then end_scenarios.
#
# A scenario is a function.  It starts with the empty schema "work" and the connection "admin", and
# ends at its first failed expectation.  ONLY=PATTERN picks scenarios by name, and SEED=NUMBER
# repeats the random choices of a failed run.

# shellcheck source=test/server/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../server/lib.sh"
# shellcheck source=test/scenario/connection.sh
source "$ZIPPER_ROOT/test/scenario/connection.sh"

begin_scenarios() {
	passed=0 failed=0
	SEED=${SEED:-$RANDOM}
	scratch=$(mktemp -d "$ZIPPER_TMP/scenario.XXXXXX")
	family=$(zipper_make "$PG_CONFIG" print-FAMILY)
	export PGOPTIONS="${PGOPTIONS-} -c search_path=work,public -c client_min_messages=error"
	export PGDATESTYLE=ISO
	psql -X -q -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION zipper SCHEMA public' \
		-f "$ZIPPER_ROOT/test/scenario/tools.sql"
}

end_scenarios() {
	echo "$passed passed, $failed failed"
	((failed == 0))
}

on_greenplum() {
	[[ $family == greenplum ]]
}

is_chosen() {
	[[ $* =~ ${ONLY:-.} ]]
}

# scenario FUNCTION [ARGUMENT...]
scenario() {
	is_chosen "$@" || return 0
	# In the background, because bash ignores "set -e" in a command whose status is tested.
	(
		trap disconnect_all EXIT
		connect admin
		# A failed scenario may have left a statement running.
		((failed == 0)) || run admin "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
		run admin 'DROP SCHEMA IF EXISTS work CASCADE; CREATE SCHEMA work'
		"$@"
	) &
	if wait $!; then
		echo "ok $*"
		passed=$((passed + 1))
	else
		echo "FAILED $* (SEED=$SEED)"
		failed=$((failed + 1))
	fi
}

# scenario_on postgres|greenplum FUNCTION [ARGUMENT...]
scenario_on() {
	if [[ $family == "$1" ]]; then
		scenario "${@:2}"
	elif [[ $1 == postgres ]] && is_chosen "${@:2}"; then
		echo "skipped on Greenplum: ${*:2}"
	fi
}

fail() {
	local frame
	echo "$*"
	for ((frame = 1; frame < ${#FUNCNAME[@]}; frame++)); do
		[[ ${BASH_SOURCE[frame]} == */scenario/* ]] ||
			echo "    at ${BASH_SOURCE[frame]#"$ZIPPER_ROOT"/}:${BASH_LINENO[frame - 1]}"
	done
	grep -aE 'ERROR|FATAL|PANIC' "$PGHOST/data.log" | tail -n 2 | sed 's/^/    log: /'
	exit 1
} >&2

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[[ $2 == "$3" ]] || fail "$1"$'\n'"    expected: $3"$'\n'"    got:      $2"
}

# expect_answer NAME EXPECTED: to what was last sent.
expect_answer() {
	receive "$1"
	expect_equal "the answer to $1" "$answer" "$2"
}

# expect NAME SQL EXPECTED
expect() {
	ask "$1" "$2"
	expect_equal "$1: $2" "$answer" "$3"
}

expect_success() {
	receive "$1"
	[[ ! $answer =~ ERROR|FATAL|error: ]] || fail "$1: ${2:+$2: }$answer"
}

# run NAME SQL: the rows do not matter, but there must be no error.
run() {
	send "$1" "$2"
	expect_success "$1" "$2"
}

# run_file NAME PATH: the path is from test/.
run_file() {
	run "$1" "\\i '$ZIPPER_ROOT/test/$2'"$'\n'
}

# eventually COMMAND...: repeats it until it succeeds.
eventually() {
	local deadline=$((SECONDS + PATIENCE_SECONDS))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up on: $*"
		sleep 0.005
	done
}

holds() {
	ask admin "SELECT $1"
	[[ $answer != ERROR* ]] || fail "$1: $answer"
	[[ $answer == t ]]
}

# wait_until CONDITION: in SQL.
wait_until() {
	eventually holds "$1"
}

waits_for_lock() {
	if read -r -t 0 -u "${from_client[$1]}"; then
		receive "$1"
		fail "$1 should have waited for a lock, but answered: $answer"
	fi
	holds "is_waiting(${backend_pid[$1]})"
}

# send_until_blocked NAME SQL: returns once the statement waits for a lock.
send_until_blocked() {
	send "$1" "$2"
	eventually waits_for_lock "$1"
}

# create_feed DAYS KEYS [NAME]: makes the tables of feed.sql, through the connection NAME or admin.
create_feed() {
	run "${3:-admin}" "\\set days $1"$'\n'"\\set keys $2"$'\n'
	run_file "${3:-admin}" scenario/feed.sql
}

# merge_of DAY [OPTIONS]: prints the statement that loads one day of the feed.
merge_of() {
	echo "SELECT * FROM zipper_merge('history', 'feed', nth_day($1)${2:+, $2})"
}

# expect_days DAYS [NAME]: the log lists just these days, and the history is exactly theirs.
expect_days() {
	expect "${2:-admin}" 'SELECT days, wrong_rows FROM verdict' "$1|0"
}
