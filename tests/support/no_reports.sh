#!/bin/sh
# Usage: no_reports.sh FOLDER
# Prints the sanitizers' reports in the folder, and fails if there is one.
set -eu
status=0
for report in "$1"/*; do
  [ -e "$report" ] || continue
  echo "A sanitizer wrote $report:" >&2
  cat "$report" >&2
  status=1
done
exit "$status"
