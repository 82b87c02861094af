#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Fail unless each C snippet in the README and the manual is a run of whole lines from a file that
# the tests compile. Only the indentation may differ.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

cd "$TOP"
shopt -s nullglob globstar
awk '
function unindented(line) { sub(/^[ \t]+/, "", line); return line "\n" }

FILENAME ~ /\.[ch]$/ { code[FILENAME] = code[FILENAME] unindented($0); next }
/^ *```[cC] *$/ { start = FNR; snippet = "\n"; next }
start && !/^ *```/ { snippet = snippet unindented($0); next }
start {
	found = 0
	for (file in code)
		found = found || index("\n" code[file], snippet)
	if (!found)
		printf "%s:%d: no compiled file has this snippet\n", FILENAME, start
	missing += !found
	snippets++
	start = 0
}
END { exit missing || !snippets }' {docs/example,include,module,test}/**/*.[ch] ./*.md docs/*.md >&2
