#!/bin/sh
# Usage: consume_c.sh METHOD SOURCE_DIR BUILD_DIR
# Builds and runs the manual's first C program in a project that knows only C.
set -eu
method=$1 source_dir=$2 build_dir=$3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/my prefix"
cp "$source_dir/tests/packaging/c_consumer/CMakeLists.txt" "$source_dir/docs/examples/first.c" "$scratch"
cd "$scratch"
unset TRACELET TRACELET_FILTER TRACELET_SCHEDULE RANK OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID

if [ "$method" != add-subdirectory ]; then
  cmake --install "$build_dir" --prefix "$scratch/first" >/dev/null
  mv "$scratch/first" "$prefix"
fi

build_with_cmake() {
  cmake -S . -B build -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD" "$@"
  cmake --build build
}

case $method in
  add-subdirectory) build_with_cmake -DSOURCE="$source_dir" ;;
  find-package)
    build_with_cmake -DCMAKE_PREFIX_PATH="$prefix"
    if grep '^CMAKE_CXX_COMPILER' build/CMakeCache.txt; then exit 1; fi
    ;;
  pkg-config)
    command -v pkg-config >/dev/null || { echo "Skipped: no pkg-config" && exit 77; }
    flags=$(PKG_CONFIG_PATH="$prefix/share/pkgconfig" pkg-config --cflags --libs tracelet-c)
    eval "cc -std=c99 first.c -o app $flags"
    # A C++20 file with the same flags records into the library's trace.
    printf '%s\n' '#include <tracelet/tracelet.hpp>' \
      'int record() { TRACELET_SCOPE(tracelet::tracer<>, "C++"); return 0; }' \
      'int const early = record();' >early.cpp
    eval "cc -c first.c $flags && $CXX -std=c++20 early.cpp first.o -o mixed $flags"
    TRACELET_OUTPUT=mixed.json ./mixed
    [ "$(grep -c '^{"name":"\(C++\|matmul\)".*"ph":"X"' mixed.json)" -eq 2 ]
    ;;
esac

TRACELET_OUTPUT=trace.json ./app
grep '"name":"matmul","cat":"op","ph":"X".*"args":{"shape":\[64,8\]}' trace.json
