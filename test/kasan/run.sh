#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Check that a debug kernel reports mistakes in kpool's memory. KASAN's first report turns lockdep
# off and would fail a KUnit case, so these have a boot of their own.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

log=$OUT/logs/6.12-kasan.log
out=$("$VM/build.sh" 6.12 test/kasan KPOOL_CHECK=1)
rm -f "$log"

expected='BUG: (KASAN: (.* in touch|invalid-free)|sleeping function called)|held lock freed'
status=0
"$VM/boot.sh" --name 6.12-kasan --quick --cpus 1 --memory 512 --append kasan_multi_shot \
	--expect "$expected" 6.12 \
	"$TOP/test/kasan/guest.sh" "$out/kpool.ko" "$out/test/kasan/kpool_mistakes.ko" \
	>/dev/null || status=$?
grep -aE '^(PASS|FAIL) ' "$log" || true
[ $status = 0 ] || echo "FAIL kasan_boot_has_just_the_expected_reports"
exit $status
