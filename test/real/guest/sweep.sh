# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Sweep MODULE, which has the leaks of plant.sh. Each of its rows is logged as "row: ...".

# shellcheck source=test/real/guest/common.sh
. /common.sh

# The compiler decides which of these functions are inlined, and the kernel some of the sizes.
case $MODULE in
overlay) in_init='24 [^;]* (ovl_init|init_module)' on_path='4[08] [^;]* ovl_(cache_get|iterate)' ;;
bridge) in_init='24 [^;]* (br_init|init_module)' on_path='72 [^;]* (new_nbp|br_add_if)' ;;
dm-snapshot)
	in_init='4096 [^;]* (init_origin_hash|dm_snapshot_init|init_module)'
	on_path='[^;]* snapshot_ctr'
	;;
esac

sweep_finishes_and_reports_failure() {
	/kpool-sweep "/planted/$MODULE.ko" -- "/work/$MODULE.sh" >/tmp/rows && status=0 || status=$?
	dmesg -n 1
	sed 's/^/row: /' /tmp/rows
	dmesg -n 7
	expect "$status" = 1
	lacks 'With no failure|cannot be unloaded|overflowed' /tmp/rows
}

found() { grep -qE "$1" /tmp/rows || fail "$check: no row has '$1'"; }

leak_in_an_init_function_is_found() { found "init failed +leaked $in_init"; }
leak_on_an_error_path_is_found() { found "exit [0-9]+ +leaked $on_path"; }

# Two faults are the modules' own. When its second or third vmalloc() fails, dm-snapshot's
# alloc_area() frees the earlier ones but keeps the pointers, and persistent_dtr() frees them again.
# When a new bridge's default VLAN cannot be added, registration is undone without br_dev_delete(),
# which leaks the entry for the bridge's own address. ip(8) then exits with 2.
nothing_else_is_found() {
	sed -E -e '/^alloc_area\+/s/WARNING: [^;]*vfree[^;]*//' \
		-e '/^(br_vlan_add|fdb_create)\+.* exit 2 /s/leaked [^;]* 1 objects[^;]* fdb_create$//' \
		-e "s/leaked ($in_init|$on_path)[^;]*$//" -e '$d' /tmp/rows >/tmp/others
	lacks '(leaked|kpool:|WARNING|BUG)' /tmp/others
}

insmod /kpool.ko
check sweep_finishes_and_reports_failure leak_in_an_init_function_is_found \
	leak_on_an_error_path_is_found nothing_else_is_found
rmmod kpool
