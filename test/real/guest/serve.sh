# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Real work on modules that are served whole.

# shellcheck source=test/real/guest/common.sh
. /common.sh

works_served() {
	load "$1" served
	"/work/$1.sh"
	expect "$(pool_stat served errors)" = 0
	unload_cleanly "$1"
	expect ! -e "$(pool_file served stats)"
}

served_overlay_is_clean() { works_served overlay; }
served_bridge_is_clean() { works_served bridge; }
served_snapshot_is_clean() { works_served dm-snapshot; }

# The bridge allocates a port's netpoll, and the kernel frees it.
netconsole_on_a_served_bridge_is_clean() {
	load bridge served
	for _ in 1 2 3; do
		log_through_a_bridge
		remove_bridge
	done
	unload_cleanly bridge
}

# With KASAN, every call must go to the kernel.
served_listing_comes_from_the_lists() {
	load overlay served
	mount_thousand
	/tool list /o/merged/dir 1000 5 >/dev/null
	served=$(awk '{ sum += $3 } END { print sum }' "$(pool_file served lists)")
	if grep -qm1 ' kasan_report$' /proc/kallsyms; then
		expect "$served" = 0
	else
		expect "$served" -ge 1000
	fi
	unmount_thousand
	unload_cleanly overlay
}

insmod /kpool.ko
check served_overlay_is_clean served_bridge_is_clean netconsole_on_a_served_bridge_is_clean \
	served_snapshot_is_clean served_listing_comes_from_the_lists
rmmod kpool
