#!/bin/sh
# Counts the regression gate's false alarms, by comparing the demo with itself.
# Usage: false_alarms.sh BIN_DIR [TRIALS], where BIN_DIR holds tracelet and tracelet-demo.
set -eu
bin=$1
trials=${2:-100}
runs=$(mktemp -d)
trap 'rm -r "$runs"' EXIT

for trial in $(seq "$trials"); do
  for run in 1 2 3 4 5; do
    for side in base new; do
      TRACELET_OUTPUT=$runs/$trial/$side/$run.json "$bin/tracelet-demo" >/dev/null 2>&1
    done
  done
done

# alarms PERCENT FILE: in how many trials the gate fails. Without FILE it takes whole folders.
alarms() {
  count=0
  for trial in "$runs"/*; do
    "$bin/tracelet" diff "$trial/base/$2" "$trial/new/$2" --fail-above "$1" >/dev/null 2>&1 ||
      { [ $? = 1 ] && count=$((count + 1)); } || exit 2
  done
  echo "$count"
}

for percent in 0 5 10 25; do
  single=$(alarms "$percent" 3.json)
  folders=$(alarms "$percent" "")
  echo "--fail-above $percent: $single of $trials with one run a side, $folders with five"
done
