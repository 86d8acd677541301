#!/bin/bash
# configure.sh BUILD [CMAKE-FLAG...]: runs CMake, and installs the dependencies if it misses any.
# FROM=conda takes them from conda-forge even where the system has them.
set -euo pipefail
source "$(dirname "$0")/system.sh"
build=$1
flags=("${@:2}")

apt_packages=(g++ cmake ninja-build llvm-22-dev libclang-22-dev libclang-common-22-dev libzstd-dev zlib1g-dev
  libcli11-dev libgtest-dev libgmock-dev git dpkg-dev file)
conda_packages=(gxx cmake ninja 'llvmdev=22' 'clangdev=22' zstd-static zlib cli11 gtest gmock python)

configure() {
  use_conda "$build"
  CMAKE_GENERATOR=Ninja cmake -S . -B "$build" "${flags[@]}"
}

if [[ ${FROM:-} != conda ]]; then
  configure >/dev/null 2>&1 && exit
  apt_install "${apt_packages[@]}" && installed=true
fi
[[ -v installed ]] || conda_create "$build/conda" "${conda_packages[@]}" ||
  fail "Could not install what cuda-tidy is built with. Do one of these, then run make again:" \
    "- Install micromamba or conda, with which make gets everything from conda-forge without root." \
    "- With an apt source that has LLVM 22, such as apt.llvm.org, run:" \
    "    sudo apt-get install ${apt_packages[*]}" \
    "- Install a C++20 compiler, CMake, Ninja, CLI11, GoogleTest, and the headers and static libraries" \
    "  of LLVM 22, Clang 22, zlib and zstd."
rm -f "$build/CMakeCache.txt" # It remembers what was missing.
configure
