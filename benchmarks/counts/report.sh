#!/usr/bin/env bash
# Prints the figures that do not depend on the machine's speed, and leaves callgrind's files in the
# current folder. Exit status: 0 within the limits, 1 past one, 2 an error.
#
# usage: report.sh BUILD_FOLDER
# shellcheck disable=SC2317  # `row` calls the functions that it is given
set -Eeuo pipefail
shopt -s inherit_errexit
trap 'exit 2' ERR

program=$1/bin/benchmark-counts
sites=$1/benchmarks/counts/libbenchmark-sites
drop_in=$1/benchmarks/counts/libbenchmark-drop-in.a
status=0

# row TITLE LIMIT COMMAND...: the command prints the figure, which is judged to one decimal.
row() {
  local title=$1 limit=$2 figure verdict=
  figure=$("${@:3}")
  printf -v figure %.1f "$figure"
  if [[ $limit != - ]]; then
    verdict="$limit, met"
    if ((10#${figure/./} > limit * 10)); then verdict="$limit, **missed**" status=1; fi
  fi
  echo "| $title | $figure | $verdict |"
}

heading() {
  printf '%s\n' "### $1" '' "| What | $2 | Target |" '|---|--:|---|'
}

# instructions LABEL [BASELINE]: per span, net of the same loop with a null tracer.
instructions() {
  awk -v label="$1" -v baseline="${2:-loop}" '
    /^desc: Trigger: Client Request:/ { name = $5; spans = $6 }
    /^summary:/ && name != "" { each[name] = $2 / spans; name = "" }
    END {
      if (!(label in each && baseline in each)) exit 1
      print each[label] - each[baseline]
    }' callgrind.out.*
}

# site_bytes SECTIONS: what a site adds to the sections whose names match.
site_bytes() {
  size -A "$sites"-{200,100,untraced}.a | awk -v wanted="$1" '
    /\(ex / { sign = ++objects == 1 ? 1 : -1 }
    { section = $1; sub(/^\.text\.unlikely/, ".cold", section) }
    section ~ "^\\.(" wanted ")" { bytes += sign * $2 }
    END { print bytes / 100 }'
}

# As `size` counts it: with constant data and unwinding tables.
drop_in_kilobytes() { size "$drop_in" | awk 'NR == 2 { print $1 / 1000 }'; }

valgrind --quiet --tool=callgrind --callgrind-out-file=callgrind.out "$program" instructions
heading 'Instructions' 'A span'
row 'Empty span' 64 instructions on
row 'Switched off, with the jump back into the loop' 4 instructions off
row 'Filtered out, 1 pattern' 12 instructions filtered
row 'Filtered out, 500 patterns' 12 instructions filtered_many
row 'Two integer arguments' - instructions integers
row 'Part of another span' - instructions part
row 'A span whose context is taken' - instructions whole
row 'A 16-byte run-time name' - instructions name
row 'An interned name' - instructions interned
row 'The same, with an unrelated pattern' - instructions interned_pattern
row 'A name as a C string' - instructions string
row 'The same, with an unrelated pattern' - instructions string_pattern
row 'The same, with its category excluded' 12 instructions excluded
row 'An interned name and four integers, in a ring' - instructions operator
row 'From C, a constant name' - instructions c
row 'The same, switched off' 4 instructions c_off
row 'From C, a 16-byte run-time name' - instructions c_name
row 'From C, 256 such names in turn' - instructions c_names
row 'The same, interned' - instructions c_interned
row 'The same with an integer' - instructions c_argument
row 'Back-to-back phases' - instructions phases
row 'Empty span in a ring' - instructions ring
row 'Empty span in the journal' 65 instructions journal
row 'The same, switched off' 4 instructions journal_off
row 'The same, in a function of its own' 3 instructions journal_call_off call_loop
row 'An interned name and four integers, in the journal' - instructions journal_operator
row 'In a function of its own' - instructions call call_loop
row 'The same, switched off' 3 instructions call_off call_loop
row 'The same, recording, in a shared library' - instructions library call_loop

echo
heading 'Storage' 'Bytes a span'
row 'Empty span' 16 "$program" bytes empty 2>/dev/null
row 'Two integer arguments' - "$program" bytes integers 2>/dev/null
row 'A 16-byte run-time name' - "$program" bytes name 2>/dev/null
row 'An interned name' - "$program" bytes interned 2>/dev/null
row 'An interned name and four integers' 40 "$program" bytes operator 2>/dev/null
row 'From C, a constant name' - "$program" bytes c 2>/dev/null
row 'Back-to-back phases' - "$program" bytes phases 2>/dev/null

echo
heading 'Code' 'Bytes a site'
row 'Code, cold part included' 100 site_bytes 'text|cold'
row 'of which in the cold section' - site_bytes cold
row 'Constant data and variables, besides' 32 site_bytes 'rodata|data|bss'
row 'Unwinding tables, besides' - site_bytes 'eh_frame|gcc_except_table'

echo
heading 'The drop-in' 'KB'
row 'A file with one scope, and so the engine' 120 drop_in_kilobytes
echo
exit $status
