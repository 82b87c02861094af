#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [KERNEL]: check that what was written for 1.0.0 still builds and runs. The kernel, by
# default stock-6.12, needs debugfs and tracing. Never change 1.0.0/ to make this pass.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

cd "$TOP"
kernel=${1:-stock-6.12} frozen=test/compat/1.0.0 status=0
log=$OUT/logs/$kernel-compat.log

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
		}' "$frozen"/names.txt - >&2
}

# shellcheck disable=SC2317
build() { out=$("$VM/build.sh" "$kernel" "$frozen"/example/*/ "$frozen"/interface); }

# shellcheck disable=SC2317
boot() {
	"$VM/boot.sh" --name "$kernel-compat" "$kernel" test/compat/guest.sh test/guest/helpers.sh \
		"$frozen"/{names.txt,example/*/*.sh} "$out"/{kpool,"$frozen"/{example/*,interface}/*}.ko \
		>/dev/null
}

out=''
verdict make_targets_of_1_0_0_remain make_has_the_targets
verdict consumers_of_1_0_0_build build
[ -n "$out" ] || exit 1
rm -f "$log"
verdict consumers_of_1_0_0_end_cleanly boot
grep -aoE '(PASS|FAIL) [a-z0-9_]+' "$log"
exit $status
