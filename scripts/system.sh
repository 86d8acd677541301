# shellcheck shell=bash
# How the other scripts install packages.

has() { command -v "$1" >/dev/null; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# apt_install PACKAGE...: fails where there is no apt, no way to be root, or no such package.
apt_install() {
  local root=()
  has apt-get || return
  if ((EUID != 0)); then
    has sudo || return
    root=(sudo)
  fi
  echo "Installing with apt: $*"
  # One unreachable repository need not stop the others.
  "${root[@]}" apt-get -qq update || true
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@"
}

# conda_create FOLDER PACKAGE...: fails where there is neither micromamba nor conda.
conda_create() {
  local client
  for client in micromamba mamba conda; do
    has $client || continue
    echo "Installing from conda-forge into $1: ${*:2}"
    $client create --quiet --yes --override-channels --channel conda-forge --prefix "$(realpath -m "$1")" "${@:2}"
    return
  done
  return 1
}

# use_conda BUILD: makes CMake take its compiler and libraries from the build's conda environment, if any.
use_conda() {
  local prefix
  prefix=$(realpath -m "$1/conda")
  [[ -x $prefix/bin/g++ ]] || return 0
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
}
