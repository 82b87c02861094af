#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# plant.sh: build dm-snapshot from source with KPOOL_WATCH, and with a bug of each kind in its init
# function, in its work and in its exit function. The sweep must name each with its line.

# The substitutions are Perl's.
# shellcheck disable=SC2016
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

here=$TOP/test/real work=$OUT/real/planted log=$OUT/logs/real-planted.log status=0

# A comment names the finding whose report must have that line.
export BUGS='	{
		static DEFINE_SPINLOCK(lock);
		static char *volatile p;

		p = kmalloc(24, GFP_KERNEL | __GFP_NOFAIL); /* leak */
		p = kmalloc(24, GFP_KERNEL | __GFP_NOFAIL);
		kfree(p + 8); /* interior-free */
		kfree(p);
		kfree(p); /* double-free */
		p = kvmalloc(24, GFP_KERNEL | __GFP_NOFAIL);
		kfree(p); /* wrong-free */
		p = kmalloc(24, GFP_KERNEL | __GFP_NOFAIL); /* overrun */
		p[24] = 0;
		kfree(p);
		p = kmalloc(24, GFP_KERNEL | __GFP_NOFAIL); /* write-after-free */
		kfree(p);
		p[0] = 0;
		spin_lock(&lock);
		p = kmalloc(24, GFP_KERNEL | __GFP_NOFAIL); /* atomic */
		spin_unlock(&lock);
		kfree(p);
	}
'

describe_kernel generic-6.12
kernel=$("$VM/kernel.sh" generic-6.12)
kpool=$("$VM/build.sh" generic-6.12)
rm -rf "$work"
mkdir -p "$work" "$OUT/logs"
cp "$("$VM/fetch.sh" source 6.12)"/drivers/md/{*.h,dm-snap*.c,dm-exception-store.c} "$work"
cd "$work"
printf '%s\n' 'obj-m := dm-snapshot.o' 'KPOOL_WATCH := y' "include $kpool/module/install/kpool.mk" \
	'dm-snapshot-y := dm-snap.o dm-exception-store.o dm-snap-transient.o dm-snap-persistent.o' >Kbuild
perl -0777 -pi -e 's/ (dm_snapshot_init|snapshot_ctr|dm_snapshot_exit)\([^;{]*\{\n\K/$ENV{BUGS}/g' dm-snap.c
"${KMAKE[@]}" -s -C "$kernel/build" M="$work" CONFIG_DEBUG_INFO_BTF_MODULES= modules >log 2>&1 ||
	die "dm-snapshot did not build; see $work/log"

use_virtme
FILES=$("$here/files.sh")
export FILES
"$kpool/module/tools/kpool-sweep" --vm="$kernel/image" --once dm-snapshot.ko \
	-- "$here/work/dm-snapshot.sh" >"$log" 2>&1 </dev/null && swept=0 || swept=$?

# is_named FINDING: in all three places.
# shellcheck disable=SC2317 # verdict calls it
is_named() {
	local lines line

	mapfile -t lines < <(grep -nF "/* $1 */" dm-snap.c | cut -d: -f1)
	for line in "${lines[@]}"; do
		sed -n "/^    $1 in/,/to accept/p" "$log" | grep -F "(dm-snap.c:$line)" >/dev/null || return
	done
	[ ${#lines[@]} = 3 ]
}

for finding in leak double-free wrong-free interior-free overrun write-after-free atomic; do
	verdict "planted_${finding//-/_}_is_named_in_init_work_and_exit" is_named $finding
done
verdict planted_bugs_are_all_that_is_found test "$swept $(grep -c 'to accept' "$log")" = '1 21'
exit $status
