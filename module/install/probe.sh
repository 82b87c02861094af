#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# probe.sh LIST SYMVERS COMPILER [FLAG...]: print -D__KPOOL_HAS_NAME for each probe in LIST that
# the kernel passes. Besides comments and preprocessor lines, LIST has three kinds of line:
#
#   name              is it declared, or a macro?
#   NAME  statements  do they compile? Only an error counts, never a warning.
#   export name       is it in SYMVERS? This one is called EXPORTED_NAME.
#
# All are compiled as one file. Those that errors name are dropped, until it compiles.

set -eu
list=$1 symvers=$2
shift 2

# Print the C source of the probes that have not failed, or with "flags" their options.
generate() {
	awk -v what="$1" -v failed=" $failed " -v symvers="$symvers" '
		function found(name) { if (what == "flags") print "-D__KPOOL_HAS_" toupper(name) }
		function emit(text) { if (what == "source") print text }
		/^(# |#$|$)/ || index(failed, " " $1 " ") { next }
		/^#/ { emit($0); next }
		$1 == "export" { exports[$2]; next }
		{
			name = $1
			$1 = ""
			emit("#line 1 \"probe-" name "\"\nvoid p" NR "(void) {")
			emit(NF > 1 ? $0 : "#ifndef " name "\n(void)" name ";\n#endif")
			emit("}\n#line 1 \"" FILENAME "\"")
			found(name)
		}
		END {
			while (what == "flags" && (getline <symvers) > 0)
				if ($2 in exports) found("exported_" $2)
		}' "$list"
}

failed=''
while ! errors=$(generate source | "$@" -w -fsyntax-only -fdiagnostics-color=never -x c - 2>&1); do
	names=$(echo "$errors" | sed -n 's/^probe-\([A-Za-z0-9_]*\):[0-9].*/\1/p' | sort -u | xargs)
	if [ -z "$names" ]; then
		echo "$errors" | sed '/error/q' >&2
		exit 1
	fi
	failed="$failed $names"
done
echo -D__KPOOL_PROBED
generate flags
