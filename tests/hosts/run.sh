#!/bin/sh
# Usage: run.sh HOST SOURCE_DIR COMPILER
set -eu
host=$1 root=$2 compiler=$3
here=$root/tests/hosts
unset TRACELET TRACELET_OUTPUT TRACELET_FILTER TRACELET_SCHEDULE
unset RANK OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# around HEADERS FLAG...: the whole engine and every macro, after those headers and before them.
around() {
  for header in $1; do echo "#include <$header>"; done >theirs.h
  shift
  set -- "$compiler" -std=c++20 -fsyntax-only -Wall -Wextra -Werror -I"$root/include" -I. "$@"
  "$@" -DTRACELET_IMPLEMENT -include theirs.h "$here/every_macro.cpp"
  "$@" -DLATER_HEADERS='"theirs.h"' "$here/every_macro.cpp"
}

# cuda FLAG... FILE. The host compiler's warnings count too.
cuda() {
  nvcc -std=c++20 -x cu -I"$root/single_include" -Werror all-warnings \
    -Xcompiler -Wall,-Wextra,-Werror -c "$@"
}

case $host in
  qt)
    # shellcheck disable=SC2046 # several flags
    around 'QApplication QObject QThread' -fPIC \
      $(pkg-config --cflags Qt5Widgets | sed 's/\(^\| \)-I/ -isystem /g')
    ;;
  xlib) around 'X11/Xlib.h X11/Xutil.h X11/Xatom.h X11/keysym.h X11/Xos.h' ;;
  posix)
    around 'unistd.h fcntl.h signal.h termios.h syslog.h dirent.h poll.h pthread.h netdb.h elf.h
      arpa/inet.h net/if.h sys/ioctl.h sys/mman.h sys/mount.h sys/param.h sys/resource.h
      sys/socket.h sys/stat.h sys/sysmacros.h sys/time.h sys/user.h sys/wait.h math.h complex.h'
    ;;
  windows)
    compiler=x86_64-w64-mingw32-g++-posix
    # Microsoft's <windows.h> defines min and max in C++ too, and MinGW's only in C.
    printf '%s\n' '#include <windows.h>' '#define min(a, b) ((a) < (b) ? (a) : (b))' \
      '#define max(a, b) ((a) > (b) ? (a) : (b))' >with_min_max.h
    # The C++ library's own headers do not survive the macros, so they come first.
    around 'algorithm array bit charconv chrono concepts limits mutex span stdexcept string
      system_error vector with_min_max.h'
    ;;
  language)
    printf '#include <tracelet/tracelet.hpp>\nusing trace = tracelet::tracer<>;\n' >old
    for flags in '-x c' '-x c++ -std=c++11' '-x c++ -std=c++17'; do
      for headers in include single_include; do
        # shellcheck disable=SC2086 # several flags
        if "$compiler" $flags -I"$root/$headers" -fsyntax-only old 2>errors; then exit 1; fi
        [ "$(grep -c 'error:' errors)" -eq 1 ]
        grep -q 'error:.*needs C++20.*tracelet/tracelet\.h instead' errors
      done
    done
    ;;
  nvcc)
    cuda -O2 "$here/every_macro.cpp" -o every_macro.o
    cuda -DTRACELET_DISABLE "$here/every_macro.cpp" -o disabled.o
    cuda -DTRACELET_DECLARATIONS_ONLY "$root/docs/examples/tour.cpp" -o tour.o
    # With the compiler that nvcc calls, since another may hash the policies differently.
    g++ -std=c++20 -I"$root/include" -c "$here/other_file.cpp"
    nvcc every_macro.o other_file.o -o program
    ./program
    [ "$(echo ./*.json ./*.tracelet)" = './default.json ./chosen.tracelet' ]
    [ "$(grep -c '^{"name":"interned".*"ph":"X"' default.json)" -eq 3 ]
    grep -q '^{"name":"from C","cat":"c"' default.json
    grep -q '^{"name":"other file"' default.json
    grep -q 'other file' chosen.tracelet
    ;;
  *) exit 2 ;;
esac
