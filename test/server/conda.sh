# shellcheck shell=bash
# PostgreSQL releases from conda-forge, kept in ZIPPER_PG_CACHE with a folder per major version.

conda_cache() {
	local default=${XDG_CACHE_HOME:-$HOME/.cache}/zipper
	# Root's servers run as a user who cannot enter root's home.
	((EUID != 0)) || default=/var/cache/zipper
	realpath -m "${ZIPPER_PG_CACHE:-$default}"
}

# conda_pg_config MAJOR_VERSION: prints the path of its pg_config, whether or not it is installed.
conda_pg_config() {
	echo "$(conda_cache)/$1/bin/pg_config"
}

# need_conda_server MAJOR_VERSION
need_conda_server() {
	local prefix
	prefix=$(conda_cache)/$1
	[[ ! -x $prefix/bin/pg_config ]] || return 0
	have micromamba || die "please install micromamba, which fetches PostgreSQL $1 from conda-forge"
	echo "zipper: installing PostgreSQL $1 from conda-forge into $prefix" >&2
	# The older builds need tzdata without saying so.
	quietly micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
		"postgresql=$1" tzdata
}
