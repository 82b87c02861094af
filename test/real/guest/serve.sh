# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# overlayfs with readdir.o served.

# shellcheck source=test/real/guest/common.sh
. /common.sh

served_overlay_is_clean() {
	load overlay served
	/work.sh overlay
	unload_cleanly overlay
}

# overlayfs keeps a merged directory's entries while anyone has it open.
served_listing_comes_from_the_pool() {
	load overlay served
	mount_thousand
	/tool hold /o/merged/dir cat "$(pool_file overlay stats)" >/tmp/stats
	expect "$(value objects /tmp/stats)" -ge 1000
	/tool list /o/merged/dir 1000 2 >/dev/null
	expect "$(pool_stat overlay objects)" = 0
	unmount_thousand
	unload_cleanly overlay
}

insmod /kpool.ko
check served_overlay_is_clean served_listing_comes_from_the_pool
rmmod kpool
