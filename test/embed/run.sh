#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [KERNEL]: modules that embed kpool, and consumers of other releases. The kernel, by default
# stock-6.12, needs debugfs and tracing.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

cd "$TOP"
kernel=${1:-stock-6.12} status=0
log=$OUT/logs/$kernel-embed.log

out=$("$VM/build.sh" "$kernel")
test/embed/build.sh "$kernel" "$out"
rm -f "$log"
# The modules leak on purpose.
"$VM/boot.sh" --name "$kernel-embed" --timeout 900 --quick --one-core "$kernel" \
	test/embed/guest.sh "$out"/kpool.ko "$out"/embed/modules/*.ko >/dev/null || status=1
grep -aoE '(PASS|FAIL) [a-z0-9_]+' "$log"
exit $status
