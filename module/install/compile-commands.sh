#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Print a compilation database of what kbuild has compiled here against KDIR. The kernel's own
# generator does not come with a distribution's headers.

set -euo pipefail

# Since 6.13 kbuild runs the compiler in the module's directory, with relative paths.
# shellcheck disable=SC2016
find "$PWD" -name .build -prune -o -name '.*.o.cmd' ! -name '*.mod.o.cmd' -print0 | sort -z |
	xargs -0 awk -v kernel="$(realpath "$KDIR")" '
	BEGIN { printf "[" }
	FNR == 1 && match($0, / -c -o [^ ]+ [^ ]+\.c/) {
		command = substr($0, 1, RSTART + RLENGTH - 1)
		sub(/^[^=]*= */, "", command)
		count = split(command, words, " ")
		object = words[count - 1]
		if (object ~ /module-common/)
			next
		directory = kernel
		if (object !~ /^\//)
			directory = substr(FILENAME, 1, length(FILENAME) - length(object "/..cmd"))
		gsub(/["\\]/, "\\\\&", command)
		printf "%s\n{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"%s\"}",
			(entries++ ? "," : ""), directory, words[count], command
	}
	END { print "\n]" }'
