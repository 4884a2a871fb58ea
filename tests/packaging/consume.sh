#!/bin/sh
# Usage: consume.sh METHOD SOURCE_DIR BUILD_DIR
# Gets tracelet by one method, as a user would, then builds and runs a first program with it.
set -eu
method=$1 source_dir=$2 build_dir=$3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/my prefix" # the space finds paths that lack quotes
cp -R "$source_dir/tests/packaging/consumer" "$scratch"
cd "$scratch/consumer"
unset TRACELET TRACELET_FILTER TRACELET_OUTPUT TRACELET_SCHEDULE
unset RANK OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID

fail() {
  echo "$method: $*" >&2
  exit 1
}

need() {
  for program; do
    command -v "$program" >/dev/null || { echo "Skipped: no $program" && exit 77; }
  done
}

compile() {
  # shellcheck disable=SC2086 # several flags
  "$CXX" $CXXFLAGS -std=c++20 app.cpp -o app "$@"
}

# Neither the tests' nor the command's dependencies may be asked for.
build_with_cmake() {
  cmake -S . -B build --no-warn-unused-cli -DMETHOD="$method" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD" -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON "$@"
  cmake --build build
  [ "$method" = analysis ] || ! grep -i simdjson build/CMakeCache.txt || fail "needs simdjson"
}

build_as_subproject() {
  build_with_cmake "$@"
  (cd build && ctest -N) | grep 'Total Tests: 0$' || fail "added tests"
  [ "$(find build -name '*.cpp.o' | wc -l)" -eq 1 ] || fail "built more than the program"
  cmake --install build --prefix "$prefix"
  [ ! -e "$prefix" ] || fail "added install rules"
}

copy_source() {
  mkdir ../source
  for part in CMakeLists.txt LICENSE meson.build meson_options.txt benchmarks docs include src tests tools; do
    cp -R "$source_dir/$part" ../source
  done
}

install_and_move() {
  cmake --install "$build_dir" --prefix "$scratch/first" >/dev/null
  mv "$scratch/first" "$prefix"
}

pack() {
  cpack -G "$1" --config "$build_dir/CPackConfig.cmake" -B "$scratch/packed"
}

case $method in
  single-header)
    mkdir -p copied/tracelet
    cp "$source_dir/single_include/tracelet/tracelet.hpp" copied/tracelet
    # The compiler's own search path, but with links to all except Boost and zlib.
    set -- -nostdinc
    # shellcheck disable=SC2086 # several flags
    LC_ALL=C "$CXX" $CXXFLAGS -E -v -x c++ /dev/null 2>&1 |
      sed -n '/^#include </,/^End of search/s/^ //p' >folders
    while read -r folder; do
      if [ -e "$folder/boost" ] || [ -e "$folder/zlib.h" ]; then
        links=$(mktemp -d "$scratch/include.XXXXXX")
        ln -s "$folder"/* "$links"
        rm -f "$links/boost" "$links/zlib.h"
        folder=$links
      fi
      set -- "$@" -isystem "$folder"
    done <folders
    compile -Icopied -MD -MF used "$@"
    ! grep /boost/ used || fail "Boost was visible"
    ;;
  find-package)
    install_and_move
    build_with_cmake -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
    ;;
  analysis)
    install_and_move
    build_with_cmake -DEXPECT_BOOST=ON
    # No setting of the recorder may keep a program from linking the library.
    need pkg-config
    flags=$(PKG_CONFIG_PATH="$prefix/share/pkgconfig" pkg-config --cflags --libs tracelet-analysis)
    eval "\"\$CXX\" $CXXFLAGS -std=c++20 -DTRACELET_STRIP_MESSAGES -DTRACELET_DISABLE reader.cpp \
      -o plain-reader $flags"
    ;;
  fetch-content)
    need git
    copy_source
    (
      cd ../source
      unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
      export GIT_CONFIG_GLOBAL=/dev/null
      git init -q -b main
      git add .
      git -c user.name=test -c user.email= commit -q -m "Copy the working tree"
    )
    build_as_subproject -DSOURCE="file://$scratch/source"
    ;;
  add-subdirectory)
    copy_source
    cmake -S . -B lacking -DSOURCE="$scratch/source" -DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON 2>&1 |
      grep TRACELET_WITH_ZLIB=OFF || fail "did not say how to do without zlib"
    build_as_subproject -DSOURCE="$scratch/source" -DTRACELET_WITH_ZLIB=OFF \
      -DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
    ;;
  meson | meson-cmake)
    need meson
    copy_source
    mkdir subprojects
    mv ../source subprojects/tracelet
    cp "$source_dir/docs/examples/first.c" .
    meson setup build -Dmethod="$method"
    meson compile -C build
    [ "$(find build -name '*.cpp.o' | wc -l)" -eq 1 ] || fail "built more than the program"
    cp build/app .
    ;;
  conan)
    need conan
    export CONAN_HOME="$scratch/conan"
    conan profile detect
    # The machine's own zlib stands in for Conan's, so that no server is asked.
    set -- --no-remote -s compiler.cppstd=20
    conan create "$source_dir/tests/packaging/system_zlib.py" "$@"
    conan create "$source_dir" "$@"
    conan install --requires 'tracelet/[*]' -g CMakeDeps -g CMakeToolchain \
      --output-folder "$prefix" "$@"
    build_with_cmake -DMETHOD=find-package -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_TOOLCHAIN_FILE="$prefix/conan_toolchain.cmake"
    ;;
  pkg-config)
    need pkg-config
    install_and_move
    flags=$(PKG_CONFIG_PATH="$prefix/share/pkgconfig" pkg-config --cflags --libs tracelet)
    eval "compile $flags"
    ;;
  deb)
    need dpkg-deb dpkg-shlibdeps file
    pack DEB
    dpkg-deb --field ../packed/tracelet_*.deb Depends >depends
    grep 'libstdc++\|libc++' depends
    ! grep boost depends || fail "needs Boost"
    dpkg-deb --extract ../packed/tracelet_*.deb ../root
    mv ../root/usr "$prefix"
    build_with_cmake -DMETHOD=find-package
    ;;
  tarball)
    pack TGZ
    mkdir "$prefix"
    tar -x -z -f ../packed/tracelet-*.tar.gz -C "$prefix" --strip-components 1
    build_with_cmake -DMETHOD=find-package
    ;;
  *) fail "no such method" ;;
esac

./app 2>said
trace=$(echo trace-app-*.json)
grep -F "$trace" said || fail "the trace's path was not printed"
grep '"name":"multiply".*"ph":"X".*"args":{"rows":64}' "$trace" || fail "the span is missing"

case $method in
  find-package | add-subdirectory)
    cmake build -DCOMPILED=ON >/dev/null
    cmake --build build
    TRACELET_OUTPUT=compiled.json ./app
    grep '"name":"multiply"' compiled.json || fail "tracelet::compiled recorded nothing"
    nm -u build/CMakeFiles/app.dir/app.cpp.o | grep -q define_TRACELET_IMPLEMENT ||
      fail "the program compiled the engine itself"
    ;;
esac

case $method in
  analysis)
    [ "$(./reader "$trace") $(./plain-reader "$trace")" = "multiply multiply" ] ||
      fail "the trace was misread"
    ;;
  deb | tarball)
    "$prefix/bin/tracelet" summary "$trace" | grep multiply
    echo '__version__ = "9.1"' >torch.py # the hooks load their library before they refuse it
    "$prefix/bin/tracelet" record --operators -o none.json -- python3 -B -c 'import torch' 2>&1 |
      grep 'this is 9.1'
    "$prefix/bin/tracelet" record --operators -o none.json -- cat /proc/self/maps |
      grep -F "$prefix" | grep libtracelet-ggml
    if [ "$WITH_NVTX" = 1 ]; then
      "$prefix/bin/tracelet" record -o none.json -- printenv NVTX_INJECTION64_PATH | grep -F "$prefix"
    fi
    ;;
  meson)
    version=$(sed -n 's/^#define TRACELET_VERSION //p' "$source_dir/include/tracelet/base/settings.hpp")
    meson introspect build --projectinfo | grep -F "\"version\": $version" || fail "has another version"
    meson compile -C build compiled first
    TRACELET_OUTPUT=compiled.json.gz build/compiled
    gzip -d <compiled.json.gz | grep '"multiply"' || fail "the compiled engine recorded nothing"
    TRACELET_OUTPUT=c.json build/first
    grep '"ph":"X"' c.json || fail "C recorded nothing"
    ;;
  find-package | pkg-config | meson-cmake | conan)
    if [ "$WITH_ZLIB" = 1 ]; then
      TRACELET_OUTPUT=packed.json.gz ./app
      gzip -d <packed.json.gz | grep '"multiply"' || fail "zlib was not passed on"
    fi
    ;;
esac
