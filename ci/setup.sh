# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout, installs what they need,
# and builds. Everything it prints goes to standard error.

set -euo pipefail
# shellcheck disable=SC2034  # Scripts resolve their user's paths against it.
CALLER_DIR=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."

RUNTIMES=${PLUMBLINE_RUNTIMES:-${XDG_CACHE_HOME:-$HOME/.cache}/plumbline/runtimes}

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
    apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2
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

# need_python VERSION: 3.12, or 3.13t for a free-threaded build. It is then
# $RUNTIMES/python-VERSION/bin/python.
need_python() {
  if [[ $1 == *t ]]; then
    need_conda "python-$1" "python=${1%t}" python-freethreading
  else
    need_conda "python-$1" "python=$1"
  fi
}

# build PRESET [TARGET...]: configures and builds in build/PRESET.
build() {
  local preset=$1
  shift
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  configure "$preset"
  cmake --build "build/$preset" ${1:+--target "$@"} >&2 || die "the build failed"
}

configure() {
  local log
  log=$(cmake --preset "$1" 2>&1) || die "cannot configure:"$'\n'"$log"
}
