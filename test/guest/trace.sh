# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The tracepoints, through tracefs.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

TRACE=/sys/kernel/tracing

# events EVENT REGEX: how many the buffer has.
events() { grep -cE " kpool_$1: $2" $TRACE/trace || true; }

blocks_are_traced_as_taken_and_released() {
	puppet create plain
	puppet many '1000 64'
	puppet few '1 20000'
	blocks=$(pool_stat plain blocks)
	expect "$(events block_alloc 'pool=plain block=.* bytes=[1-9]')" = "$blocks"
	puppet destroy
	expect "$(events block_free 'pool=plain block=.* bytes=[1-9]')" = "$blocks"
}

objects_are_traced_in_debug_pools_only() {
	puppet create guarded
	puppet few '3 21'
	puppet empty
	puppet destroy
	expect "$(events object_alloc 'pool=guarded object=.* size=21 caller=allocate_few')" = 3
	expect "$(events object_free 'pool=guarded object=.* size=21 caller=empty')" = 3
	expect "$(events 'object_.*' pool=plain)" = 0
}

handler_call_and_failure_are_traced() {
	insmod /cache.ko
	put 1 $POOLS/cache/limit
	refused put 7 /sys/kernel/debug/cache/lookup
	# There is room for one entry, in a block of its own.
	put 600 $POOLS/cache/limit
	put 7 /sys/kernel/debug/cache/lookup
	put 8 /sys/kernel/debug/cache/lookup
	rmmod cache
	expect "$(events oom_handler 'pool=cache size=256 gfp=GFP_KERNEL retry=1')" = 1
	expect "$(events failure 'pool=cache size=256 gfp=GFP_KERNEL caller=')" = 1
}

mount -t tracefs trace $TRACE
insmod /kpool.ko debug=guarded
insmod /puppet.ko
put 1 $TRACE/events/kpool/enable
check blocks_are_traced_as_taken_and_released objects_are_traced_in_debug_pools_only \
	handler_call_and_failure_are_traced
put 0 $TRACE/events/kpool/enable
rmmod puppet kpool
umount $TRACE
