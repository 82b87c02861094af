#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# exports.sh TABLE SYMVERS [COMPILER FLAG...]: print -D__KPOOL_KERNEL_name=symbol,licence for each
# row of TABLE that the kernel exports to all modules. See imports.h. With a compiler, leave out
# the rows whose prototype is not the kernel's.

table=$1 symvers=$2 differing=''
shift 2
[ -r "$symvers" ] || exit 0

exports() {
	awk -F '[(,\t]' -v differing=" $differing " '
		FNR == NR { if ($1 == "__KPOOL_ROW" && !index(differing, " " FNR " ")) rows[$2]; next }
		{ name = $2; sub(/_noprof$/, "", name) }
		name in rows && $3 == "vmlinux" && $5 == "" {
			print "-D__KPOOL_KERNEL_" name "=" $2 "," ($4 ~ /GPL/ ? "_GPL" : "")
		}' "$table" "$symvers" | LC_ALL=C sort
}

# shellcheck disable=SC2046 # Each line is an option.
[ $# = 0 ] || differing=$("$@" $(exports) -D__KPOOL_CHECK_PROTOTYPES -w -fsyntax-only \
	-fdiagnostics-color=never -x c "${table%/*}/prototypes.h" 2>&1 |
	sed -n "s|^[^ ]*/${table##*/}:\([0-9]*\):.*|\1|p" | xargs)
exports
