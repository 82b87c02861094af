#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# exports.sh TABLE SYMVERS: print -D__KPOOL_KERNEL_name=symbol,licence for each row of TABLE that
# the kernel exports to all modules. See imports.h.

[ -r "$2" ] || exit 0
awk -F '[(,\t]' '
	FNR == NR { if ($1 == "__KPOOL_ROW") rows[$2]; next }
	{ name = $2; sub(/_noprof$/, "", name) }
	name in rows && $3 == "vmlinux" && $5 == "" {
		print "-D__KPOOL_KERNEL_" name "=" $2 "," ($4 ~ /GPL/ ? "_GPL" : "")
	}' "$1" "$2" | LC_ALL=C sort
