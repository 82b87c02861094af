# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# A tree of modules with KPOOL_WATCH at its top; see tree/Kbuild.

# shellcheck source=test/guest/plain.sh
. /plain.sh

one_setting_watches_every_subdirectory() {
	for name in top below; do
		use $name
		holds 2
		unload_cleanly
	done
}

subdirectory_may_have_a_setting_of_its_own() {
	use apart
	expect ! -e "$pool"
	pool=$POOLS/served
	unload_cleanly
}

module_of_any_licence_can_be_watched() {
	use cddl
	holds 2
	unload_cleanly
}

# run.sh looks up the lines of these sites.
leaks_have_sites() {
	use top leak=1
	rmmod top
	logged 'kpool: top: +allocate_both\+0x'
}

insmod /kpool.ko
check one_setting_watches_every_subdirectory subdirectory_may_have_a_setting_of_its_own \
	module_of_any_licence_can_be_watched leaks_have_sites
rmmod kpool
