# shellcheck shell=bash
# What the scripts of this folder share. Source it.
#
# SPVFOLD_CONFIG=current|oldest picks a configuration and gives it the folder build-<name>. Without
# it the folder is build, and the configuration is current where there is a conda client.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build${SPVFOLD_CONFIG:+-$SPVFOLD_CONFIG}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
conda=$(type -P micromamba mamba conda | head -n 1) || true
config=${SPVFOLD_CONFIG:-${conda:+current}}
config=${config:-oldest}

die() {
  echo "$0: $*" >&2
  exit 1
}

have() {
  type -P "$1" > /dev/null
}

case $config in
  # Last, so that it supplies only the build tools that the machine lacks.
  current) PATH=$PATH:$root/.deps/current/bin ;;
  oldest) ;;
  *) die "SPVFOLD_CONFIG must be current or oldest, not $config" ;;
esac

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  local package missing=()
  have apt-get || die "this is not Debian; put micromamba on the PATH, or install: $*"
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -q || echo "Going on with the package lists at hand" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# conda_install NAME PACKAGE...: makes .deps/NAME hold these packages.
conda_install() {
  local prefix=$root/.deps/$1
  shift
  [ "$(cat "$prefix/installed" 2> /dev/null)" = "$*" ] && return
  [ -n "$conda" ] || die "micromamba, mamba or conda must be on the PATH to install: $*"
  # Afresh, since a package that has left the list could hold another back.
  rm -rf "$prefix"
  echo "Installing $* into $prefix" >&2
  "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
  echo "$*" > "$prefix/installed"
}

# debian_apt NAME VERB PACKAGE: runs apt-get's download or source in .deps/NAME.partial.
debian_apt() {
  local work=$root/.deps/$1.partial list type=deb
  [ "$2" = download ] || type=deb-src
  # apt gets lists of its own, so that the machine's configuration stays as it is.
  local apt=(apt-get -q -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache,sources}
  for list in /etc/apt/sources.list{,.d/*.list,.d/*.sources}; do
    if [ -f "$list" ] && grep -qiE 'debian|ubuntu' "$list"; then
      sed -E "s/^deb /$type /; s/^Types:.*/Types: $type/" "$list" > "$work/sources/${list##*/}"
    fi
  done
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" "$2" "$3") >&2
}

# debian_source PACKAGE: prints the folder of a source package, fetching it on the first call.
debian_source() {
  local tree=$root/.deps/$1-source
  if [ ! -d "$tree" ]; then
    apt_install dpkg-dev >&2
    debian_apt "$1-source" source "$1" && mv "$tree.partial/$1"-*/ "$tree" || return
    rm -rf "$tree.partial"
  fi
  echo "$tree"
}

# cached VARIABLE: prints its value in the build's CMake cache.
cached() {
  sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

# build_targets [TARGET...]: sets up and builds, one caller at a time.
build_targets() {
  mkdir -p "$build"
  (
    if have flock; then flock 9; fi
    "$root/utils/setup" && cmake --build "$build" --parallel "$jobs" ${1:+--target "$@"}
  ) 9> "$build/.lock"
}
