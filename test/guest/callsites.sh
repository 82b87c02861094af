# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Choosing debug pools by name, and their callsites and calls files.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

DEBUG=/sys/module/kpool/parameters/debug

debugged() { find $POOLS -name callsites | awk -F/ '{ print $(NF - 1) }' | sort | xargs; }

debug_parameter_takes_names_and_globs() {
	for name in eth eth ethernet nvme0n1 sda sdb1; do
		puppet create $name
	done
	expect "$(debugged)" = 'eth eth#2 nvme0n1 sda'
	expect ! -e $POOLS/ethernet/fail_nth
}

debug_parameter_can_change_for_later_pools() {
	put 'late*' $DEBUG
	puppet create latecomer
	puppet create sdc
	expect "$(debugged)" = 'eth eth#2 latecomer nvme0n1 sda'
	puppet destroy
}

# chooses LIST NAME...: with LIST in the parameter, just these of four new pools are debug pools.
chooses() {
	send "$1" $DEBUG
	shift
	chosen=''
	for name in a b 'q[0]' r; do
		puppet create "$name"
		[ ! -e "$POOLS/$name/callsites" ] || chosen="$chosen $name"
		puppet destroy
	done
	expect "$chosen" = " $*"
}

debug_parameter_takes_spaces_and_newlines_between_names() {
	chooses 'a, b' a b
	chooses ' a ,,r, ' a r
	chooses "$(printf 'b\nr')" b r
	chooses "$(printf 'a\r\nb\tr')" a b r
}

debug_parameter_takes_a_name_that_looks_like_a_glob() {
	chooses 'q[0]' 'q[0]'
	chooses '[ab],q[0]' a b 'q[0]'
}

debug_parameter_refuses_what_no_name_could_match() {
	put kept $DEBUG
	for list in pools/a "$(printf 'a\302\240b')" "$(printf 'a\033')" \
		"$(printf 'a\fb')" "$(printf '\377\376a')"; do
		dmesg -c >/dev/null
		failed_with 'Invalid argument' send "$list" $DEBUG
		logged 'kpool: debug .* no name has the character'
		expect "$(xargs <$DEBUG)" = kept
	done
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

calls_counts_every_allocation_most_first() {
	put counted $DEBUG
	puppet create counted
	expect "$(squeezed $POOLS/counted/calls)" = 'calls caller'
	puppet few '2 5000'
	puppet many '30 10'
	puppet empty
	puppet few '3 16'
	puppet arena 30
	expect "$(squeezed $POOLS/counted/calls)" = "calls caller,\
30 allocate_many [puppet],5 allocate_few [puppet],1 allocate_in_arena [puppet]"
	puppet destroy
	expect ! -e $POOLS/ethernet/calls
}

callsites_counts_a_million_objects() {
	puppet many '1000000 16'
	expect "$(squeezed $POOLS/latecomer/callsites)" = \
		'bytes objects caller,16000000 1000000 allocate_many [puppet]'
}

insmod /kpool.ko 'debug=eth,nvme*,sd?'
insmod /puppet.ko
check debug_parameter_takes_names_and_globs debug_parameter_can_change_for_later_pools \
	debug_parameter_takes_spaces_and_newlines_between_names \
	debug_parameter_takes_a_name_that_looks_like_a_glob \
	debug_parameter_refuses_what_no_name_could_match callsites_lists_live_memory_largest_first \
	calls_counts_every_allocation_most_first callsites_counts_a_million_objects
rmmod puppet kpool
