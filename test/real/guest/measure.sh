# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Under -icount, log "figure WORK MODE INSTRUCTIONS" for each module and mode that is here.

# shellcheck source=test/real/guest/common.sh
. /common.sh

# figure WORK COMMAND...
figure() {
	work=$1
	shift
	count=$("$@")
	echo "figure $work $mode $count" >/dev/kmsg
}

# time_kfree [COMMAND...]: load the module that times it, through COMMAND.
time_kfree() {
	"$@" insmod /kfree_cost.ko
	figure kfree cat /sys/module/kfree_cost/parameters/mean
	figure kfree_worst cat /sys/module/kfree_cost/parameters/worst
	rmmod kfree_cost
}

pairs() {
	insmod "/pair-$mode.ko"
	for size in constant variable; do
		figure "pair_$size" cat /sys/module/pair_cost/parameters/$size
	done
	rmmod pair_cost
}

overlay() {
	load overlay "$mode"
	mount_thousand
	figure list /tool list /o/merged/dir 1000 50
	figure churn /tool churn /o/merged/dir/new- 100 20
	# With a record for each of the directory's entries.
	[ "$mode" != watched ] || time_kfree /tool hold /o/merged/dir
	unmount_thousand
	unload_cleanly overlay
}

bridge() {
	load bridge "$mode"
	ip link add br0 type bridge
	ip link set br0 up
	figure learn /tool learn br0 200 20
	ip link del br0
	unload_cleanly bridge
}

snapshot() {
	load dm-snapshot "$mode"
	# A RAM disk allocates a page at the first write to it, which only one mode would pay for.
	for disk in /dev/ram0 /dev/ram1; do
		dd if=/dev/zero of=$disk bs=1M count=4 conv=fsync 2>/dev/null
	done
	/tool dm-create snap 8192 snapshot '/dev/ram0 /dev/ram1 P 8'
	/tool dm-create origin 8192 snapshot-origin /dev/ram0
	figure copy /tool overwrite /dev/mapper/origin 100 8
	/tool dm-remove origin
	/tool dm-remove snap
	unload_cleanly dm-snapshot
}

# Let the boot's own work end, and keep IPv6 from adding some.
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
sleep 5

mode=absent && time_kfree
insmod /kpool.ko
mode=loaded && time_kfree
# The modes take turns, since a workload costs more or less for what has run before it. That,
# and a bridge's hash seed, move a count by up to 3%, so the least needs many loads to show.
for mode in $(seq 3 | sed 'c plain served served plain plain served') watched; do
	[ -d "/$mode" ] || continue
	[ "$mode" = watched ] || pairs
	overlay
	[ ! -e "/$mode/bridge.ko" ] || bridge
	[ ! -e "/$mode/dm-snapshot.ko" ] || snapshot
done
mode=after && time_kfree
