#!/usr/bin/env bash
# Runs a command with the settings that make it time the peers that were built.
#
# usage: BENCH_BIN=FOLDER with_peers.sh COMMAND...
#
# Tracy broadcasts on UDP, and LTTng looks for the machine's own daemon in /run and /dev/shm. So
# both run only in namespaces that have no network, and nothing in those folders.
set -euo pipefail

BENCH_PEERS=$(dirname "$(realpath "$0")")
export BENCH_PEERS
# shellcheck disable=SC2016  # the shell that runs a peer expands these
naive='"$BENCH_BIN"/benchmark-peer-naive' \
  tracy='TRACY_NO_SYS_TRACE=1 "$BENCH_BIN"/benchmark-peer-tracy' \
  lttng='"$BENCH_PEERS"/lttng_session.sh'

start_lttng() {
  export LTTNG_HOME=$PWD/lttng
  mkdir -p "$LTTNG_HOME"
  # The namespace has no group but root.
  lttng-sessiond --no-kernel --group=root --quiet &
  daemon=$!
  trap 'kill "$daemon" && wait "$daemon" || true' EXIT
  for _ in {1..100}; do
    if lttng --no-sessiond list >/dev/null 2>&1; then return; fi
    sleep 0.1
  done
  echo "bench: LTTng's daemon did not start" >&2
  exit 2
}

export BENCH_NAIVE=$naive
unset BENCH_TRACY BENCH_LTTNG
isolate=(unshare --map-root-user -n --mount sh -ec
  'mount -t tmpfs none /run; mount -t tmpfs none /dev/shm; exec "$@"' isolated)
if [[ $1 != --isolated ]]; then
  if "${isolate[@]}" true; then exec "${isolate[@]}" "$0" --isolated "$@"; fi
  echo "bench: Tracy and LTTng-UST are left out, because they cannot be isolated here" >&2
  exec "$@"
fi
shift

if [[ -x $BENCH_BIN/benchmark-peer-tracy ]]; then
  export BENCH_TRACY=$tracy
else
  echo "bench: Tracy is left out; give its prefix as -DTracy_ROOT=FOLDER" >&2
fi
if [[ -x $BENCH_BIN/benchmark-peer-lttng ]] && command -v lttng-sessiond >/dev/null; then
  start_lttng
  export BENCH_LTTNG=$lttng
else
  echo "bench: LTTng-UST is left out; it needs liblttng-ust-dev and lttng-tools" >&2
fi
"$@"
