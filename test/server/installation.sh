# shellcheck shell=bash
# A private copy of a server's installation, with zipper in it.  The server finds its libraries and
# extensions relative to its own program, so the copy keeps the original's layout under a new root.

# zipper_make PG_CONFIG ARGUMENT...
zipper_make() {
	MAKEFLAGS='' make -s -C "$ZIPPER_ROOT" PG_CONFIG="$1" "${@:2}"
}

is_greenplum() {
	[[ $(zipper_make "${1:-$PG_CONFIG}" print-FAMILY) == greenplum ]]
}

installation_dir() {
	echo "$ZIPPER_TMP/installation-$("$1" | cksum | cut -d' ' -f1)"
}

# repoint_program PROGRAM FOLDER NEW_ROOT
# conda writes the installation's path into its programs, padded with zeros, which defeats their
# search for relative paths.  This writes the copy's path there in the same way.
repoint_program() {
	FOLDER=$2 NEW_ROOT=$3 perl -0777 -pi -e '
		my $growth = length $ENV{NEW_ROOT};
		s/\Q$ENV{FOLDER}\E\0{$growth}(?=\0)/$ENV{NEW_ROOT}$ENV{FOLDER}/g' "$1"
}

# installation_create PG_CONFIG
installation_create() {
	local pg_config=$1 copy part bin
	copy=$(installation_dir "$pg_config")
	bin=$("$pg_config" --bindir)
	zipper_make "$pg_config" -j"$(getconf _NPROCESSORS_ONLN)" all >&2 || die "the build failed"

	for part in "$bin" "$("$pg_config" --pkglibdir)" "$("$pg_config" --sharedir)"; do
		mkdir -p "$copy$part"
		cp -RP "$part/." "$copy$part"
		[[ ! -d $bin/../conda-meta ]] || repoint_program "$copy$bin/postgres" "$part" "$copy"
	done
	# The copy has no headers, so its own pg_config would mislead.
	ln -sf "$pg_config" "$copy$bin/pg_config"
	zipper_make "$pg_config" DESTDIR="$copy" uninstall install >&2 || die "the install failed"
	chmod -R a+rX "$copy"

	# Every node starts as a copy of this one, which is quicker than an initdb each.
	make_server_user_dir "$copy/template"
	quietly as_server_user "$copy$bin/initdb" --pgdata="$copy/template" --username=postgres \
		--encoding=UTF8 --no-locale --auth-local=trust --auth-host=reject --no-sync
}
