# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What the files that users write make of UTF-16, byte-order marks and other bytes that are no text.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

# The log takes ten such lines in five seconds, and loading kpool again starts a new count.
reload() {
	rmmod puppet kpool
	load
}

load() {
	insmod /kpool.ko debug=net
	insmod /puppet.ko
	puppet create net
}

# refuses FILE TEXT BYTE: the write fails and changes nothing, and the log names the BYTE.
refuses() {
	before=$(cat "$1" 2>&1 || true)
	dmesg -c >/dev/null
	failed_with 'Invalid argument' send_bytes "$2" "$1"
	logged "kpool: .*${1##*/} takes ASCII text.* $3\$"
	expect "$(cat "$1" 2>&1 || true)" = "$before"
}

# Each of these would read as "1", or as nothing, up to its first NUL.
refuses_nuls() {
	refuses "$1" '1\00006\0000M\0000' 'byte 2 is 0x00'
	refuses "$1" '\00001\00006\0000M' 'byte 1 is 0x00'
	refuses "$1" '1\n\0000junk' 'byte 3 is 0x00'
	refuses "$1" '1\0000' 'byte 2 is 0x00'
}

refuses_what_is_no_text() {
	refuses_nuls "$1"
	refuses "$1" '\0377\03761\0000' 'byte 1 is 0xff'
	refuses "$1" '\0357\0273\02771' 'byte 1 is 0xef'
	refuses "$1" '1\0240' 'byte 2 is 0xa0'
	refuses "$1" '1\0032' 'byte 2 is 0x1a'
	send_bytes ' 1\r\n' "$1"
	puppet destroy
	reload
}

limit_takes_only_text() { refuses_what_is_no_text $POOLS/net/limit; }

fail_nth_takes_only_text() { refuses_what_is_no_text $POOLS/net/fail_nth; }

shrink_takes_only_text() { refuses_what_is_no_text $POOLS/net/shrink; }

max_records_takes_only_text() { refuses_what_is_no_text $KPOOL/max_records; }

sweeps_files_take_only_a_number() {
	for file in stacks fail_stack; do
		refuses_what_is_no_text $KPOOL/$file
		for text in 1junk -1 4294967296; do
			failed_with 'Invalid argument' send $text $KPOOL/$file
			logged "kpool: sweep: $file takes a whole number .*\"$text\""
		done
		puppet destroy
		reload
	done
}

load
check limit_takes_only_text fail_nth_takes_only_text shrink_takes_only_text \
	max_records_takes_only_text sweeps_files_take_only_a_number
puppet destroy
rmmod puppet kpool
