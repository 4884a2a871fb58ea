#!/usr/bin/env bash
# Prints what TRACELET_STRIP_MESSAGES saves.
#
# usage: report.sh BUILD_FOLDER
set -euo pipefail

size -A "$1"/bin/benchmark-checks-{kept,stripped} | awk '
  function row(title, kind) {
    kept = bytes[1, kind]; saved = kept - bytes[2, kind]
    printf "| %s | %d | %d | %d | %.0f%% |\n", title, kept, kept - saved, saved, 100 * saved / kept
  }
  /:$/ { ++program }
  $3 > 0 && $1 ~ /^\./ { bytes[program, "all"] += $2 }
  $1 == ".text" || $1 == ".rodata" { bytes[program, $1] = $2 }
  END {
    print "### A program of 1,000 checks\n"
    print "| Bytes | With messages | `TRACELET_STRIP_MESSAGES` | Saved | Share |"
    print "|---|--:|--:|--:|--:|"
    row("All that is loaded", "all")
    row("of which code", ".text")
    row("of which constant data", ".rodata")
    print ""
  }'
