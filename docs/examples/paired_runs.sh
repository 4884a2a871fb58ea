#!/bin/sh
# Usage: paired_runs.sh OLD_PROGRAM NEW_PROGRAM [PAIRS]
# Fills base/ and new/ for `tracelet diff base new --paired`. The two programs of a pair share one
# core, so the system gives them turns of a few milliseconds, and whatever slows one slows both.
set -eu
core=$(taskset -cp $$ | sed 's/.*[^0-9]//')
start() { TRACELET_OUTPUT=$1/run$n.json taskset -c "$core" "$2" & }

for n in $(seq "${3:-6}"); do
  if [ $((n % 2)) = 1 ]; then
    start base "$1" && first=$! && start new "$2"
  else
    start new "$2" && first=$! && start base "$1"
  fi
  wait "$first"
  wait $!
done
