# shellcheck shell=bash
# Named connections that stay open, each a psql between two pipes.  An answer is what psql prints:
# rows with their columns joined by "|", or "ERROR:  SQLSTATE".
#
#   connect NAME [PSQL_OPTION...]
#   send NAME SQL             start statements, without waiting for them
#   receive NAME              wait for them, and set $answer
#   ask NAME SQL              both
#   disconnect NAME

# Only a test that has already failed waits this long.
PATIENCE_SECONDS=60
END_OF_ANSWER='-- end of answer'

declare -A to_client from_client client_pid backend_pid

connect() {
	local name=$1 pipe=${scratch:?}/$1 descriptor
	disconnect "$name"
	mkfifo "$pipe.in" "$pipe.out"
	psql -X -q -A -t -v VERBOSITY=sqlstate "${@:2}" <"$pipe.in" >"$pipe.out" 2>&1 &
	client_pid[$name]=$!
	exec {descriptor}>"$pipe.in"
	to_client[$name]=$descriptor
	exec {descriptor}<"$pipe.out"
	from_client[$name]=$descriptor
	rm "$pipe.in" "$pipe.out"

	ask "$name" 'SELECT pg_backend_pid()'
	[[ $answer =~ ^[0-9]+$ ]] || fail "$name could not connect: $answer"
	# shellcheck disable=SC2034  # for the files that source this
	backend_pid[$name]=$answer
}

send() {
	printf '%s;\n\\echo %s\n' "$2" "$END_OF_ANSWER" >&"${to_client[$1]}"
}

# If the connection is lost, psql ends and the answer is its last words.
receive() {
	local line status
	answer=
	while true; do
		status=0
		IFS= read -r -t "$PATIENCE_SECONDS" -u "${from_client[$1]}" line || status=$?
		((status <= 128)) || fail "$1 gave no answer"
		[[ $status == 0 && $line != "$END_OF_ANSWER" ]] || return 0
		answer+=${answer:+$'\n'}$line
	done
}

ask() {
	send "$1" "$2"
	receive "$1"
}

disconnect() {
	[[ -v client_pid[$1] ]] || return 0
	local input=${to_client[$1]} output=${from_client[$1]}
	kill "${client_pid[$1]}" 2>/dev/null || true
	wait "${client_pid[$1]}" 2>/dev/null || true
	exec {input}>&- {output}<&-
	unset "client_pid[$1]"
}

disconnect_all() {
	local name
	for name in "${!client_pid[@]}"; do
		disconnect "$name"
	done
}
