#!/usr/bin/env bash
# Runs one case of the LTTng peer in a fresh session of with_peers.sh's daemon, and prints its
# figures with the daemon's count of what it dropped.
#
# usage: lttng_session.sh CASE
set -euo pipefail

control() { lttng --no-sessiond "$@"; }

trap 'control destroy spans >/dev/null; rm -rf "$LTTNG_HOME/trace"' EXIT
{
  control create spans --output="$LTTNG_HOME/trace"
  control enable-channel --userspace --subbuf-size=4M --num-subbuf=8 large
  control enable-event --userspace --channel=large 'spans:*'
  control start
} >/dev/null
figures=$("$BENCH_BIN/benchmark-peer-lttng" "$1")
control stop >/dev/null
events=$(control list spans | sed -n 's/.*Discarded events: *//p')
echo "${figures/nan/$(((${events:?} + 1) / 2))}"
