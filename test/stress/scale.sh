#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# scale.sh [KERNEL]: show that costs do not grow with a pool. The default kernel is 7.3.
#
# "live" rows give instructions for an allocation, a free and allocation, and a free, with the
# loop included. "MiB" rows give the most instructions by which a timer's interrupt was late,
# and "bare_MiB" rows the same for freeing that many pages without kpool.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

kernel=${1:-7.3} dir=test/stress/scale verdict=PASS
build=$("$VM/build.sh" "$kernel" $dir)
"$VM/boot.sh" --name scale --icount --quick --cpus 1 --memory 1536 --timeout 900 "$kernel" \
	"$TOP/$dir/guest.sh" "$build"/{kpool,$dir/kpool_scale}.ko >/dev/null || verdict=FAIL
sed -n 's/^scale: //p' "$OUT/logs/scale.log" >&2
sed -n '/^PASS /p' "$OUT/logs/scale.log"
echo "$verdict scale"
[ $verdict = PASS ]
