#!/bin/sh
# Usage: guards.sh TEST_GUARDS BUILD_DIR [SANITIZER,...]
# Shows that each guard against a test that passes by accident can fail.
set -eu
program=$1 build=$2 sanitizers=${3-}
support=$(cd "$(dirname "$0")" && pwd)
skips=$support/../../tools/skips

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS TEXT COMMAND...
expect() {
  wanted=$1 text=$2 status=0
  shift 2
  "$@" >said 2>&1 || status=$?
  [ "$status" = "$wanted" ] && grep -qF -- "$text" said && return
  echo "'$*' should give $wanted and say '$text', but gave $status:" >&2
  cat said >&2
  exit 1
}

expect 0 '1 passed' "$program" --test-case=passes
expect 1 '1 failed' "$program" --test-case='fails,is skipped'
expect 1 'No test case matches' "$program" --test-case=misspelt
expect 77 'Skipped: is skipped' "$program" --test-case='is skipped'
expect 134 'broken invariant' "$program" --test-case='breaks an invariant'

prints() { cmake -DPATTERN="$1" -DPROGRAM="$2" -P "$support/expect_output.cmake"; }
expect 0 '1 passed' prints '1 passed' "$program;--test-case=passes"
expect 1 'no match' prints '2 passed' "$program;--test-case=passes"
expect 1 'ended with: 1' prints '1 failed' "$program;--test-case=fails"

cat >CTestTestfile.cmake <<END
add_test(passes "$program" --test-case=passes)
add_test(case "$program" "--test-case=passes,is skipped")
add_test(part "$program" "--test-case=leaves out a part")
add_test(silent sh -c "exit 77")
add_test(disabled false)
set_tests_properties(silent PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(disabled PROPERTIES DISABLED ON)
END
expect 2 'results.xml' "$skips" results.xml
expect 0 '100% tests passed' ctest --output-junit results.xml
printf '%s\n' 'case: is skipped' 'part: a part' silent disabled >all
expect 0 'case: is skipped' "$skips" results.xml
expect 0 'case: is skipped' "$skips" results.xml all
while read -r skip; do
  grep -vxF "$skip" all >others
  expect 1 "Not allowed to skip: $skip" "$skips" results.xml others
done <all
expect 0 '100% tests passed' ctest --output-junit results.xml --test-output-size-passed 10
expect 2 'cut short' "$skips" results.xml all

for sanitizer in $(echo "$sanitizers" | tr , '\n' | grep -xE 'address|undefined|thread'); do
  cp "$build/CTestCustom.cmake" .
  echo "add_test(hides sh -c \"'$program' --test-case=$sanitizer 2>&1 | cat\")" >CTestTestfile.cmake
  expect 8 'A sanitizer wrote' ctest
done
