#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# conditions.sh [faults|machine|cgroups|topology]...: check kpool where allocations fail, memory runs out,
# CPUs idle or go offline, nodes are ruled out, cgroups are billed and copies are hardened. The
# default is every guest. CGROUPS_KERNEL is the kernel for cgroups (default stock-6.12).

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# guest NAME KERNEL [BOOT OPTION...]: the guest's own checks, then a verdict on the whole boot.
guest() {
	local name=conditions-$1 dir=test/stress/conditions build verdict=PASS

	build=$("$VM/build.sh" "$2" $dir KPOOL_CHECK=1)
	"$VM/boot.sh" --name "$name" --timeout 1200 "${@:3}" "$2" "$TOP/$dir/$1.sh" \
		"$build"/kpool.ko "$build/$dir"/*.ko >/dev/null || verdict=FAIL status=1
	sed -n 's/^\(\[[ 0-9.]*\] \)\?PASS /PASS /p' "$OUT/logs/$name.log"
	echo "$verdict $name"
}

# vmalloc() asks kmemleak for a scan area. Refused one, kmemleak says so, and carries on.
no_scan_area='kmemleak: Cannot allocate a scan area'

status=0
[ $# != 0 ] || set -- faults machine cgroups topology
for which; do
	case $which in
	# A debug kernel runs much faster on one CPU, and these fail one call at a time.
	faults) guest faults 6.12 --cpus 1 --memory 512 --expect "$no_scan_area" ;;
	machine) guest machine stock-6.12 --memory 160 ;;
	cgroups) guest cgroups "${CGROUPS_KERNEL:-stock-6.12}" --memory 160 ;;
	topology) guest topology stock-6.12 --cpus 4 --numa --memoryless --append isolcpus=2 ;;
	*) die "usage: conditions.sh [faults|machine|cgroups|topology]..." ;;
	esac
done
exit $status
