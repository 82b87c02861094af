#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Check that KMSAN reports a read of a fresh or freed object, and no other.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

log=$OUT/logs/kmsan-reads.log
out=$("$VM/build.sh" kmsan test/kmsan)
rm -f "$log"

status=0
"$VM/boot.sh" --name kmsan-reads --cpus 1 --timeout 900 --expect 'BUG: KMSAN: .* in touch' kmsan \
	"$TOP/test/kmsan/guest.sh" "$out"/{kpool,test/kmsan/kpool_reads}.ko >/dev/null || status=$?
grep -aE '^(PASS|FAIL) ' "$log" || true
[ $status = 0 ] || echo "FAIL kmsan_boot_has_just_the_expected_reports"
exit $status
