#!/bin/sh
# Usage: no_reports.sh FOLDER
# Prints the sanitizers' reports in the folder, and fails if there is one.
set -eu
status=0
for report in "$1"/*; do
  # The leak check says this in the child of a program with threads, and it is no finding.
  grep -qsv 'Running thread [0-9]* was not suspended' "$report" || continue
  echo "A sanitizer wrote $report:" >&2
  cat "$report" >&2
  status=1
done
exit "$status"
