#!/bin/sh
# Usage: paired_runs.sh OLD_PROGRAM NEW_PROGRAM [PAIRS]
# Fills base/ and new/ for `tracelet diff base new --paired`. The two programs of a pair share one
# core, so the system gives them turns of a few milliseconds, and whatever slows one slows both.
set -eu
mkdir base new || { echo "Remove base and new first, or old runs would mix in." >&2 && exit 2; }
taskset -cp "$(taskset -cp $$ | sed 's/.*[^0-9]//')" $$ >/dev/null
running=$(mktemp -d)
trap 'rm -r "$running"' EXIT
trap 'exit 130' INT TERM

# run SIDE PROGRAM. It takes its turns until both have ended, or the longer one would finish alone,
# and look faster than it is.
run() {
  status=0
  TRACELET_OUTPUT=$1/run$n.json "$2" || status=$?
  rm -f "$running/$1"
  while [ -e "$running/base" ] || [ -e "$running/new" ]; do :; done
  return "$status"
}

for n in $(seq "${3:-6}"); do
  touch "$running/base" "$running/new"
  if [ $((n % 2)) = 1 ]; then
    run base "$1" & first=$!
    run new "$2" &
  else
    run new "$2" & first=$!
    run base "$1" &
  fi
  wait "$first"
  wait $!
done
