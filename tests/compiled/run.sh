#!/bin/sh
# Usage: run.sh PROGRAMS_DIR COMPILER OBJECT
# Runs the programs of this folder. OBJECT records, and has no engine.
set -eux
programs=$1 compiler=$2 object=$3
unset TRACELET TRACELET_OUTPUT TRACELET_FILTER TRACELET_SCHEDULE
unset RANK OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# names FILE: those of the spans, with commas between them.
names() { grep '"ph":"X"' "$1" | cut -d'"' -f4 | paste -sd,; }

"$programs/every-call" 2>said
[ "$(names growing.json)" = elsewhere,here ]
[ "$(names mapped.json)" = here ]
grep -q here ring.pftrace
grep -q here stream.tracelet
grep -q ' totalled' said

"$programs/guest-host" "$programs/guest.so"
[ "$(names host.json)" = 'in host' ]
grep -q 'in guest' guest.tracelet
grep -q 'in guest' guest-2.tracelet

# A file that only records has none of the engine's code, and its link error says what to do.
nm -C --defined-only "$object" >symbols
grep -q record_elsewhere symbols
nm -C --defined-only "$programs/libshared-engine.so" >with_engine
for part in trace_buffer json_writer:: thread_decoder; do
  grep -q "$part" with_engine
  if grep "$part" symbols; then exit 1; fi
done
if "$compiler" -shared -Wl,--no-undefined "$object" -o unlinked 2>errors; then exit 1; fi
grep -q 'undefined.*define_TRACELET_IMPLEMENT_in_one_file_or_link_tracelet_compiled' errors
