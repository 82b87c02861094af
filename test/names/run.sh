#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [KERNEL]: check that each name in names.txt still builds or exists. The kernel, by default
# stock-6.12, needs debugfs, tracing and __free().

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

cd "$TOP"
kernel=${1:-stock-6.12} dir=test/names status=0
log=$OUT/logs/$kernel-names.log

# From make's database, since even "make -n" runs some recipes. Being in .PHONY is not enough.
# shellcheck disable=SC2317 # verdict calls it
make_has_the_targets() {
	LC_ALL=C make -npRr help | awk '
		FILENAME != "-" { if ($1 == "target") wanted[$2] = ++count; next }
		/^[^#\t ]+:/ { target = $1; sub(/:.*/, "", target) }
		/^#  recipe to execute/ { delete wanted[target] }
		END {
			for (target in wanted) {
				print "make has no target " target
				missing = 1
			}
			exit missing || !count
		}' "$dir"/names.txt - >&2
}

# shellcheck disable=SC2317
build() { "$VM/build.sh" "$kernel" "$dir" >/dev/null; }

# shellcheck disable=SC2317
boot() {
	local out

	out=$("$VM/build.sh" "$kernel" docs/example/{leaky,wordcount}) &&
		"$VM/boot.sh" --name "$kernel-names" --one-core "$kernel" \
			"$dir"/{guest.sh,names.txt} \
			"$out"/{kpool,docs/example/{leaky,wordcount}/*}.ko >/dev/null
}

verdict documented_make_targets_remain make_has_the_targets
verdict documented_c_names_build build
rm -f "$log"
verdict names_boot_is_clean boot
grep -aoE '(PASS|FAIL) [a-z0-9_]+' "$log"
exit $status
