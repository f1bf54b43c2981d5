# shellcheck shell=bash
# One postmaster.  A NODE is the path of its data directory; beside it lie NODE.log, NODE.port, the
# socket and a link to the programs.

as_server_user() (
	cd / || exit
	((EUID != 0)) || exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
		env HOME=/nonexistent "$@"
	exec "$@"
)

make_server_user_dir() {
	mkdir -m 700 "$1"
	((EUID != 0)) || chown nobody: "$1"
}

# Runs a command, and shows its output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || die "$* failed:"$'\n'"$output"
}

# node_create NODE INSTALLATION PORT
node_create() {
	cp -Rp "$2/template" "$1"
	echo "include_if_exists = 'throwaway.conf'" >>"$1/postgresql.conf"
	echo "$3" >"$1.port"
}

node_port() {
	cat "$1.port"
}

# node_configure NODE [SETTING=VALUE...]
node_configure() {
	local node=$1 setting value
	shift
	for setting in listen_addresses= "unix_socket_directories=${node%/*}" "port=$(node_port "$node")" \
		fsync=off timezone=UTC "$@"; do
		value=${setting#*=}
		echo "${setting%%=*} = '${value//\'/\'\'}'"
	done >"$node/throwaway.conf"
	chmod 644 "$node/throwaway.conf"
}

# node_start NODE [SERVER_OPTIONS]
# ZIPPER_SERVER_PRELOAD names libraries, such as a sanitizer's runtime, for the server alone.
# Greenplum's coordinator connects to itself, and looks for its socket in PGHOST.
node_start() {
	as_server_user env ${ZIPPER_SERVER_PRELOAD:+"LD_PRELOAD=$ZIPPER_SERVER_PRELOAD"} PGOPTIONS= \
		PGHOST="${1%/*}" "${1%/*}/bin/pg_ctl" start --silent --wait --pgdata="$1" --log="$1.log" \
		--options="${2-}" ||
		die "the server did not start:"$'\n'"$(tail -n 20 "$1.log")"
}

# node_stop NODE MODE: does nothing to a node that is not running.
node_stop() {
	local pg_ctl=${1%/*}/bin/pg_ctl
	[[ -e $1/postmaster.pid ]] && as_server_user "$pg_ctl" status --pgdata="$1" >/dev/null || return 0
	as_server_user "$pg_ctl" stop --silent --wait --pgdata="$1" --mode="$2"
}
