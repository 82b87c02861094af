#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: copies of kpool beside each other and kpool.ko, and consumers of other releases.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

TRACING=/sys/kernel/tracing
ORDERS='kpool,copy_00,copy_01 kpool,copy_01,copy_00 copy_00,kpool,copy_01 copy_00,copy_01,kpool
	copy_01,kpool,copy_00 copy_01,copy_00,kpool'

tell() { put "$3" "/sys/module/$1/parameters/$2"; }

# copy_stat MODULE POOL KEY
copy_stat() { value "$3" "$KPOOL-$1/pools/$2/stats"; }

load_traced() {
	insmod "/$1.ko"
	if [ "$1" = kpool ]; then
		insmod /outside.ko
		put 1 $TRACING/events/kpool/enable
	else
		put 1 "$TRACING/events/kpool_$1/enable"
	fi
}

# Each of these modules works, and is traced.
use() {
	for user; do
		[ "$user" != kpool ] || user=outside
		: >$TRACING/trace
		tell "$user" use 1
		grep -q 'kpool_block_alloc: pool=same-name ' $TRACING/trace || fail "$user: no trace"
	done
}

# unload MODULE...: in this order. What is left goes on working.
unload() {
	while [ $# != 0 ]; do
		[ "$1" != kpool ] || rmmod outside
		rmmod "$1"
		shift
		use "$@"
	done
}

copies_load_and_unload_in_every_order() {
	for first in $ORDERS; do
		for last in $ORDERS; do
			for module in $(echo "$first" | tr , ' '); do
				load_traced "$module"
			done
			# shellcheck disable=SC2046
			unload $(echo "$last" | tr , ' ')
		done
	done
	dmesg >/tmp/log
	lacks 'kpool: |tracefs|debugfs|workqueue' /tmp/log
	expect -z "$(find /sys/kernel/debug $TRACING/events -maxdepth 1 -name 'kpool*')"
}

an_object_belongs_to_its_own_copy() {
	insmod /kpool.ko
	for module in outside copy_00 copy_01; do
		insmod /$module.ko
	done
	expect "$(copy_stat copy_00 same-name objects)" = 2
	expect "$(pool_stat same-name objects)" = 2
	tr , '\n' </sys/module/copy_00/parameters/objects | while read -r object; do
		tell copy_00 owns "$object"
		refused tell copy_01 owns "$object"
		refused tell outside owns "$object"
	done
	rmmod outside copy_00 copy_01 kpool
}

thirty_copies_load_together() {
	for module in $(seq -w 0 29); do
		insmod "/copy_$module.ko"
	done
	tell copy_29 use 1
	expect "$(find $KPOOL-copy_* -name summary | wc -l)" = 30
	for module in $(seq -w 0 29); do
		rmmod "copy_$module"
	done
}

a_copy_has_a_debug_parameter_of_its_own() {
	insmod /copy_00.ko debug=1 kpool_debug=same-name
	grep -q user_init $KPOOL-copy_00/pools/same-name/callsites
	rmmod copy_00
}

a_copy_stops_whatever_its_module_did() {
	refused insmod /copy_00.ko fail=1
	expect ! -e $KPOOL-copy_00
	insmod /copy_00.ko forget=1 restart=1
	tell copy_00 use 1
	rmmod copy_00
	logged 'same-name: was never destroyed'
	logged 'init gives -22 and create -22'
}

a_missing_or_extra_exit_is_logged_and_survived() {
	for module in copy_00 nesting; do
		dmesg -c >/dev/null
		refused insmod /$module.ko fail=1 exits=0
		insmod /$module.ko exits=0
		rmmod $module
		logged "$module: a call of kpool_exit.. is missing"
		insmod /$module.ko exits=3
		rmmod $module
		logged "$module: kpool_exit.. has no kpool_init"
		expect ! -e $KPOOL-$module
		put 3 /proc/sys/vm/drop_caches
	done
}

an_address_that_is_reused_at_once_is_no_escape() {
	insmod /watched.ko
	tell watched race 1
	rmmod watched
	dmesg >/tmp/log
	lacks 'kpool: ' /tmp/log
}

the_example_greets() {
	insmod /example.ko
	logged 'hello from kpool .*, to example'
	expect "$(copy_stat example greetings objects)" = 1
	rmmod example
}

a_copy_watches_its_module() {
	insmod /watched.ko leak=1
	expect "$(copy_stat watched watched objects)" = 1
	rmmod watched
	logged 'kpool: watched: leaked 200 bytes in 1 objects'
	refused insmod /watched.ko fail=1
	expect ! -e $KPOOL-watched
}

a_watched_module_may_call_kpool_init_too() {
	insmod /nesting.ko
	expect "$(copy_stat nesting same-name objects)" = 2
	rmmod nesting
	expect ! -e $KPOOL-nesting
	dmesg >/tmp/log
	lacks 'kpool: ' /tmp/log
}

a_copy_serves_its_module() {
	insmod /serving.ko label=early
	taskset 1 sh -c 'for i in 1 2 3 4 5; do echo late >/sys/module/serving/parameters/pair; done'
	expect "$(awk '$1 == 256 { print $3 }' $KPOOL-serving/pools/served/lists)" -ge 1
	rmmod serving
	dmesg >/tmp/log
	lacks 'kpool: ' /tmp/log
}

a_parameter_is_freed_before_its_copy_stops() {
	for module in watched serving; do
		insmod /$module.ko label=early
		tell $module label late
		rmmod $module
		refused insmod /$module.ko label=early fail=1
		refused insmod /$module.ko label=early fail=perhaps
	done
	dmesg >/tmp/log
	lacks 'kpool: ' /tmp/log
}

a_copy_may_start_after_its_modules_init() {
	insmod /tardily.ko
	tell tardily probe 'a device'
	logged 'probed with a device'
	rmmod tardily
}

a_module_with_no_exit_function_stays() {
	insmod /forever.ko
	refused rmmod forever
	expect -e $KPOOL-forever/pools/served
}

a_consumer_of_another_release_is_refused() {
	insmod /kpool.ko
	! insmod /release.ko 2>/dev/null || fail "another release's consumer has loaded"
	logged 'kpool_ko_must_be_version_99_'
	expect ! -e $KPOOL/pools/same-name
	rmmod kpool
}

mount -t tracefs tracing $TRACING
check a_consumer_of_another_release_is_refused the_example_greets \
	an_object_belongs_to_its_own_copy a_copy_has_a_debug_parameter_of_its_own \
	a_copy_stops_whatever_its_module_did a_copy_watches_its_module \
	a_watched_module_may_call_kpool_init_too a_copy_serves_its_module \
	a_parameter_is_freed_before_its_copy_stops copies_load_and_unload_in_every_order \
	a_missing_or_extra_exit_is_logged_and_survived an_address_that_is_reused_at_once_is_no_escape \
	a_copy_may_start_after_its_modules_init thirty_copies_load_together \
	a_module_with_no_exit_function_stays
