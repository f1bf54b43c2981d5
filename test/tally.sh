# shellcheck shell=bash
# Adds up test results.  Every runner ends with the line "N passed, N failed", and reads that line
# from the runners that it calls.

passed=0
failed=0
failures=()

# tally NAME PASSED FAILED
tally() {
	passed=$((passed + $2))
	failed=$((failed + $3))
	(($3 == 0)) || failures+=("$1")
}

# tally_log NAME STATUS LOG
# A runner that prints no count is one test, and one that exits with an error has failed at least one.
tally_log() {
	local good=$(($2 == 0)) bad=0
	if [[ $(tail -n 1 "$3") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
		good=${BASH_REMATCH[1]}
		bad=${BASH_REMATCH[2]}
	fi
	tally "$1" "$good" $(($2 != 0 && bad == 0 ? 1 : bad))
}

# tally_run NAME COMMAND...: shows the command's output as it comes.
tally_run() {
	local log status=0
	log=$(mktemp)
	echo "==== $1"
	(set -o pipefail && "${@:2}" 2>&1 | tee "$log") || status=$?
	tally_log "$1" "$status" "$log"
	rm -f "$log"
}

# Prints the total, and fails if any test did.
tally_report() {
	((failed == 0)) || printf 'failed: %s\n' "${failures[@]}"
	echo "$passed passed, $failed failed"
	((failed == 0))
}
