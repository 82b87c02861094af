# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In the guest: an ordinary pool's object is given to kfree(). The kernel warns, so this boots alone.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

kfree_of_a_small_object_only_leaks_it() {
	for size in 24 200 1000; do
		insmod /buggy.ko bug=stray_kfree size=$size
		rmmod buggy
	done
	logged 'WARNING: .* (free_large_kmalloc|kfree)'
	expect "$(dmesg | grep -c 'buggy: 9 neighbours are whole')" = 3
	expect "$(dmesg | grep -c 'kpool: buggy: destroyed with 1 objects')" = 3
}

insmod /kpool.ko
check kfree_of_a_small_object_only_leaks_it
rmmod kpool
