# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Choosing debug pools by name, and their callsites file.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

debugged() { find $POOLS -name callsites | awk -F/ '{ print $(NF - 1) }' | sort | xargs; }

debug_parameter_takes_names_and_globs() {
	for name in eth eth ethernet nvme0n1 sda sdb1; do
		puppet create $name
	done
	expect "$(debugged)" = 'eth eth#2 nvme0n1 sda'
	expect ! -e $POOLS/ethernet/fail_nth
}

debug_parameter_can_change_for_later_pools() {
	put 'late*' /sys/module/kpool/parameters/debug
	puppet create latecomer
	puppet create sdc
	expect "$(debugged)" = 'eth eth#2 latecomer nvme0n1 sda'
	puppet destroy
}

callsites_lists_live_memory_largest_first() {
	puppet many '100 10'
	puppet few '2 5000'
	puppet arena 30
	expect "$(squeezed $POOLS/latecomer/callsites)" = "bytes objects caller,\
10000 2 allocate_few [puppet],1000 100 allocate_many [puppet],30 1 allocate_in_arena [puppet]"
	puppet empty
	expect "$(squeezed $POOLS/latecomer/callsites)" = 'bytes objects caller'
}

callsites_counts_a_million_objects() {
	puppet many '1000000 16'
	expect "$(squeezed $POOLS/latecomer/callsites)" = \
		'bytes objects caller,16000000 1000000 allocate_many [puppet]'
}

insmod /kpool.ko 'debug=eth,nvme*,sd?'
insmod /puppet.ko
check debug_parameter_takes_names_and_globs debug_parameter_can_change_for_later_pools \
	callsites_lists_live_memory_largest_first callsites_counts_a_million_objects
rmmod puppet kpool
