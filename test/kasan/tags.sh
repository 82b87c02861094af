#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Check kpool with KASAN's hardware tags turned on.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

log=$OUT/logs/clang-tags.log
out=$("$VM/build.sh" clang test/kasan KPOOL_CHECK=1)
rm -f "$log"

status=0
"$VM/boot.sh" --name clang-tags --mte --cpus 1 --expect 'BUG: KASAN: .* in touch' clang \
	"$TOP/test/kasan/tags-guest.sh" "$out"/{kpool,test/kasan/kpool_mistakes}.ko >/dev/null || status=$?
grep -aE '^(PASS|FAIL) ' "$log" || true
[ $status = 0 ] || echo "FAIL tags_boot_has_just_the_expected_report"
exit $status
