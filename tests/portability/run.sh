#!/bin/sh
# Usage: run.sh SYSTEM PROGRAM [EMULATOR...]
# Runs the built program.cpp in a temporary folder, and checks the traces that it writes at exit.
# SYSTEM is linux, linux32, portable or windows. For windows, host.exe and its DLLs lie beside
# PROGRAM. linux32 checks the limits of a 32-bit process, which an emulator would lift.
set -eu
system=$1 program=$2
shift 2
unset TRACELET TRACELET_OUTPUT TRACELET_FILTER TRACELET_SCHEDULE TRACELET_TENSORS
unset RANK OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# holds COUNT NAME FILE: the trace is complete, and has so many events of that name.
holds() {
  count=$(grep -c "^{\"name\":\"$2\"" "$3" || true)
  grep -q '"dropped_events":0' "$3" && [ "$count" -eq "$1" ] && return
  echo "$3 is incomplete, or has $count of \"$2\" and not $1" >&2
  return 1
}

"$@" "$program"
[ -s größe/追跡.json ]
holds 1 'thread destructor' exit/streamed.names
for trace in exit/kept.json exit/streamed.names; do
  holds 6000 work "$trace"
  # Standard C++ has no hook that runs after the destructors of earlier statics.
  [ "$system" = portable ] || holds 1 'static destructor' "$trace"
done

# Both tracers are sent to one path, and neither may replace the other's file.
TRACELET_OUTPUT=среда/環境.json "$@" "$program" leave
holds 6000 work среда/環境.json
holds 6000 work среда/環境-2.json

if [ "$system" = linux ] || [ "$system" = linux32 ]; then
  # The system knows the names of the program and its threads.
  TRACELET_OUTPUT='named/{program}.json' "$@" "$program" leave
  grep -q '"thread_name".*"name":"christened"' named/program*.json
fi

# The fifth byte of an ELF file is 2 for 64 bits, which the journal needs.
if [ "$system" = linux ] && [ "$(od -An -tu1 -j4 -N1 "$program")" -eq 2 ]; then
  rm -r exit
  "$@" "$program" die
  [ ! -e exit/kept.json ]
  grep -q 'in a named thread' exit/kept.json.tracelet
fi

if [ "$system" = linux32 ]; then
  "$@" "$program" large
  [ "$(stat -c %s large.ballast)" = $((2049 * 1024 * 1024)) ]
  rm large.ballast

  # A large file is seen to be private before it is replaced, and can be appended to.
  truncate -s 5G private.json appended
  chmod 600 private.json
  touch -d yesterday private.json
  TRACELET_OUTPUT=private.json "$@" "$program" leave
  [ "$(stat -c %a private.json)" = 600 ] && [ "$(stat -c %s private.json)" -lt 1000000 ] || exit 1
  TRACELET_OUTPUT=/dev/fd/3 "$@" "$program" leave 3>>appended
  tail -c +$((5 * 1024 * 1024 * 1024 + 1)) appended | grep -q '"name":"work"'
fi

[ "$system" = windows ] || exit 0

long=$(printf '%0100d' 0)
TRACELET_OUTPUT="$long\\$long\\$long\\" "$@" "$program" leave
holds 6000 work "$long/$long/$long"/trace-program-*.json

host=$(dirname "$program")/host.exe
"$@" "$host" share >facts
read -r pid tid machine <facts || true
holds 1 'in host' "größe/host-$machine-$pid.json"
holds 1 'in library' größe/host-*.json
holds 1 'library destructor' größe/host-*.json
grep '^{"name":"in library"' größe/host-*.json | grep -q "\"pid\":$pid,\"tid\":${tid}[,}]"
holds 1 'in library' trace-host-*.names
holds 50000 work trace-host-*.names
holds 1 'host destructor' trace-host-*.names
rm trace-host-*.names

"$@" "$host" abandon
holds 1 'in library' kept.json

[ "$("$@" "$host" record_kept)" = unloaded ]
holds 2 'in library' kept.json
[ "$("$@" "$host" record_streamed)" = pinned ]
holds 2 'in library' trace-host-*.names
