# shellcheck shell=bash
# Throwaway servers, for bash scripts to source.
#
# A server has a NAME.  It runs from a private copy of an installation, into which zipper is built
# and installed, and listens on a socket in a private folder.  Under root it runs as "nobody", who
# may be unable to read the checkout.  Its superuser is "postgres", its encoding UTF8, its locale C.
# For Greenplum it is a loopback cluster of SEGMENTS segments (2 unless set).
#
#   server_session                    begin; when this script exits, all its servers and files go
#   server_create NAME [PG_CONFIG]    make a server, stopped
#   server_create_standby NAME OF     make a streaming standby of the running server OF, stopped
#   server_start NAME [SETTING=VALUE...]     the settings hold until the next start
#   server_restart NAME [SETTING=VALUE...]
#   server_stop NAME [fast|immediate]
#   server_remove NAME
#   server_use NAME                   export PGHOST, PGPORT, PGUSER, PGDATABASE and PATH for it
#   server_dir NAME                   print its socket's folder, which the server's user can write
#   server_data_dir NAME              print its data directory (Greenplum: the coordinator's)
#   server_bin_dir NAME               print the folder of its programs
#   server_log NAME                   print the path of its log
#   segment_stop NAME N [MODE]        Greenplum: stop the segment with content N, counted from 0
#   segment_start NAME N
#   as_server_user COMMAND...         run a command as the server's user, in /
#   is_greenplum [PG_CONFIG]
#   need_conda_server MAJOR           install that release from conda-forge, unless it is cached
#   conda_pg_config MAJOR             print the path that its pg_config has once it is installed
#
# test/server/with and test/run begin the session and start a server named "main".  A script that
# they run sources this file, and goes straight on to restart "main" or to make other servers.

ZIPPER_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ZIPPER_ROOT

# shellcheck source=test/server/packages.sh
source "$ZIPPER_ROOT/test/server/packages.sh"
# shellcheck source=test/server/conda.sh
source "$ZIPPER_ROOT/test/server/conda.sh"
# shellcheck source=test/server/installation.sh
source "$ZIPPER_ROOT/test/server/installation.sh"
# shellcheck source=test/server/node.sh
source "$ZIPPER_ROOT/test/server/node.sh"
# shellcheck source=test/server/greenplum.sh
source "$ZIPPER_ROOT/test/server/greenplum.sh"

server_session() {
	need_build_tools
	# Any of these could lead a client to some other server.
	unset PGHOSTADDR PGSERVICE PGDATA PGTARGETSESSIONATTRS
	# Not under TMPDIR: the server's user must reach it, and a socket's path must be short.
	ZIPPER_TMP=$(mktemp -d /tmp/zipper-server.XXXXXX)
	trap server_end_session EXIT
	# Left to bash, a second signal, or a message to a reader that the first has killed, skips that.
	trap 'exit 1' HUP INT PIPE TERM
	mkdir "$ZIPPER_TMP/servers"
	chmod 755 "$ZIPPER_TMP" "$ZIPPER_TMP/servers"
	ZIPPER_BUILD_DIR=$ZIPPER_ROOT/$(zipper_make "$PG_CONFIG" print-BUILD_DIR)
	export ZIPPER_TMP ZIPPER_BUILD_DIR
}

server_end_session() {
	trap '' HUP INT PIPE TERM
	set +e
	server_remove_all
	rm -rf "$ZIPPER_TMP"
}

server_dir() { echo "$ZIPPER_TMP/servers/$1"; }
server_data_dir() { echo "$(server_dir "$1")/data"; }
server_bin_dir() { readlink "$(server_dir "$1")/bin"; }
server_log() { echo "$(server_data_dir "$1").log"; }

# server_make_dir NAME BIN_DIR
server_make_dir() {
	local dir
	dir=$(server_dir "$1")
	[[ ! -e $dir ]] || die "there is already a server named $1"
	make_server_user_dir "$dir"
	ln -s "$2" "$dir/bin"
}

server_create() {
	local name=$1 pg_config=${2:-$PG_CONFIG} installation
	installation=$(installation_dir "$pg_config")
	[[ -d $installation ]] || installation_create "$pg_config"
	server_make_dir "$name" "$installation$("$pg_config" --bindir)"
	if is_greenplum "$pg_config"; then
		greenplum_create "$(server_dir "$name")" "$installation"
	else
		node_create "$(server_data_dir "$name")" "$installation" 5432
	fi
}

server_create_standby() {
	local data primary
	data=$(server_data_dir "$1")
	primary=$(server_data_dir "$2")
	server_make_dir "$1" "$(server_bin_dir "$2")"
	as_server_user "$(server_bin_dir "$2")/pg_basebackup" --pgdata="$data" --write-recovery-conf \
		--host="$(server_dir "$2")" --port="$(node_port "$primary")" --username=postgres \
		--checkpoint=fast --no-sync
	node_port "$primary" >"$data.port"
}

server_start() {
	local dir
	dir=$(server_dir "$1")
	shift
	if [[ -d $dir/segment0 ]]; then
		greenplum_start "$dir" "$@"
	else
		node_configure "$dir/data" "$@"
		node_start "$dir/data"
	fi
}

server_stop() {
	local node
	for node in "$(server_dir "$1")"/{data,segment*}/; do
		node_stop "${node%/}" "${2:-fast}"
	done
}

server_restart() {
	server_stop "$1"
	server_start "$@"
}

server_remove() {
	server_stop "$1" immediate
	rm -rf "$(server_dir "$1")"
}

server_remove_all() {
	local dir
	for dir in "$ZIPPER_TMP"/servers/*; do
		server_remove "${dir##*/}"
	done
}

server_use() {
	PGHOST=$(server_dir "$1")
	PGPORT=$(node_port "$(server_data_dir "$1")")
	PATH=$(server_bin_dir "$1"):$PATH
	export PGHOST PGPORT PATH PGUSER=postgres PGDATABASE=postgres
}
