# shellcheck shell=bash
# A Greenplum cluster on the loopback interface, made without ssh or the management utilities.
# In a cluster's folder, "data" is the coordinator and "segmentN" the segment with content N.

# Greenplum's nodes talk over TCP.  The port is below the range that the kernel hands to clients.
unused_port() {
	local port
	while port=$((20000 + RANDOM % 12000)); do
		grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 ||
			grep -qsx "$port" "$ZIPPER_TMP"/servers/*/*.port || break
	done
	echo "$port"
}

# greenplum_create DIR INSTALLATION
greenplum_create() {
	local dir=$1 content node port dbid entries=
	for ((content = -1; content < ${SEGMENTS:-2}; content++)); do
		node=$dir/segment$content
		((content >= 0)) || node=$dir/data
		port=$(unused_port)
		dbid=$((content + 2))
		node_create "$node" "$2" "$port"
		echo "gp_contentid = $content" >>"$node/postgresql.conf"
		as_server_user tee "$node/internal.auto.conf" <<<"gp_dbid = $dbid" >/dev/null
		entries+="${entries:+,}($dbid, $content, 'p', 'p', 'n', 'u', $port, 'localhost', '127.0.0.1', '$node')"
	done

	node_configure "$dir/data"
	node_start "$dir/data" '-c gp_role=utility'
	PGOPTIONS='-c gp_role=utility -c allow_system_table_mods=on' quietly "$dir/bin/psql" -X \
		--host="$dir" --port="$(node_port "$dir/data")" --username=postgres --dbname=postgres \
		--command="INSERT INTO gp_segment_configuration (dbid, content, role, preferred_role, mode,
		           status, port, hostname, address, datadir) VALUES $entries"
	node_stop "$dir/data" fast
}

# greenplum_start DIR [SETTING=VALUE...]
greenplum_start() {
	local dir=$1 node
	shift
	# By default the segments run at the lowest priority, and starve on a busy machine.
	set -- listen_addresses=127.0.0.1 gp_interconnect_address_type=unicast \
		max_prepared_transactions=250 logging_collector=off gp_segworker_relative_priority=0 "$@"
	for node in "$dir"/segment*/; do
		# A connection to the coordinator makes several to each segment.
		node_configure "${node%/}" max_connections=250 "$@"
		node_start "${node%/}" '-c gp_role=execute'
	done
	node_configure "$dir/data" max_connections=50 "$@"
	node_start "$dir/data" '-c gp_role=dispatch'
}

segment_stop() {
	node_stop "$(server_dir "$1")/segment$2" "${3:-fast}"
}

segment_start() {
	node_start "$(server_dir "$1")/segment$2" '-c gp_role=execute'
}
