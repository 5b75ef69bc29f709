# shellcheck shell=bash disable=SC2034  # Its variables are for the other scripts.
# Sourced by the other scripts: moves to the checkout, installs what they need,
# and builds. Everything it prints goes to standard error.

set -euo pipefail
CALLER_DIR=$PWD # Scripts resolve their user's paths against it.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

RUNTIMES=${PLUMBLINE_RUNTIMES:-${XDG_CACHE_HOME:-$HOME/.cache}/plumbline/runtimes}
plumbline=$PWD/build/release/bin/plumbline

die() {
  echo "$0: $*" >&2
  exit 2
}

# need_packages GROUP...: installs the groups' lines of ci/packages.txt.
need_packages() {
  local wanted=() missing=() group package as_root=()
  while read -r group package; do
    [[ " $* " == *" $group "* ]] && wanted+=("$package")
  done < <(grep -v '^#' ci/packages.txt)
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    [[ -n ${PLUMBLINE_HAVE_PACKAGES:-} ]] && return
    die "this is not Debian or Ubuntu. Install the equivalents of: ${wanted[*]}." \
      "Then run this again with PLUMBLINE_HAVE_PACKAGES=1."
  fi
  for package in "${wanted[@]}"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [[ ${#missing[@]} -eq 0 || -n ${PLUMBLINE_HAVE_PACKAGES:-} ]] && return
  echo "Installing: ${missing[*]}" >&2
  if [[ $EUID -ne 0 ]]; then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install -y --no-remove --no-install-recommends "${missing[@]}" >&2
}

# need_conda NAME SPEC...: installs conda-forge packages in $RUNTIMES/NAME.
need_conda() {
  local prefix=$RUNTIMES/$1
  shift
  [[ -d $prefix/bin && -s $prefix/conda-meta/history ]] && return
  command -v micromamba >/dev/null ||
    die "micromamba is needed to install $* from conda-forge; put it on PATH"
  echo "Installing $* in $prefix" >&2
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
}

# need_program COMMAND SPEC: installs it from conda-forge, unless it is on PATH.
need_program() {
  command -v "$1" >/dev/null || need_conda "${2/=/-}" "$2"
  PATH+=:$RUNTIMES/${2/=/-}/bin
}

# need_python VERSION...: 3.12, or 3.13t for a free-threaded build. It lists their
# paths in $interpreters, and as options of plumbline in $pythons.
need_python() {
  local version specs
  interpreters=() pythons=()
  for version; do
    specs=("python=${version%t}")
    [[ $version != *t ]] || specs+=(python-freethreading)
    need_conda "python-$version" "${specs[@]}"
    interpreters+=("$RUNTIMES/python-$version/bin/python")
    pythons+=(--python "${interpreters[-1]}")
  done
}

# need_go VERSION...: the last is then $go, and is on PATH.
need_go() {
  local version
  for version; do need_conda "go-$version" "go-nocgo=$version"; done
  go=$RUNTIMES/go-$version/bin/go
  export PATH=${go%/*}:$PATH CGO_ENABLED=0 GOTOOLCHAIN=local
  unset GOROOT
}

# Makes the folder $work, which ends with the script.
need_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
}

# Installs Plumbline in $work, as $plumbline, and for PATH and pkg-config to find.
need_installed_copy() {
  build release
  cmake --install build/release --prefix "$work/prefix" >/dev/null
  plumbline=$work/prefix/bin/plumbline
  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name plumbline.pc)")
  export PKG_CONFIG_PATH PATH=$work/prefix/bin:$PATH
}

# expect STATUS PATTERN COMMAND...: it exits so, and prints a line that matches.
# All that it printed is then in $work/output.
expect() {
  local right=$1 pattern=$2 status=0
  shift 2
  "$@" >"$work/output" 2>&1 || status=$?
  if [[ $status -ne $right ]] || ! grep -qE -- "$pattern" "$work/output"; then
    head -n 60 "$work/output"
    echo "FAILED: $*: wanted status $right and /$pattern/, got status $status"
    exit 1
  fi
  echo "ok: ${*##*/}: $(grep -m 1 -E -- "$pattern" "$work/output")"
}

# build PRESET [TARGET...]: configures and builds in build/PRESET.
build() {
  local preset=$1
  shift
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  configure "$preset"
  cmake --build "build/$preset" ${1:+--target "$@"} >&2 || die "the build failed"
}

# configure PRESET [OPTION...]
configure() {
  local log
  log=$(cmake --preset "$@" 2>&1) || die "cannot configure:"$'\n'"$log"
}
