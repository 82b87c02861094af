# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Loading and unloading. The boot's leak scan has the last word on these.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

consumer_pins_kpool() {
	insmod /kpool.ko
	insmod /hello.ko
	refused rmmod kpool
	rmmod hello kpool
}

open_file_pins_kpool() {
	insmod /kpool.ko
	refused rmmod kpool 3<$KPOOL/summary
	rmmod kpool
}

unload_leaves_nothing_behind() {
	for debug in '' '*' '' '*'; do
		insmod /kpool.ko "debug=$debug"
		insmod /puppet.ko
		puppet create cycle
		puppet many '300 40'
		puppet few '2 5000'
		puppet few '1 3000000'
		puppet arena 100
		rmmod puppet kpool
		expect ! -e $KPOOL
		refused grep -q kpool /proc/vmallocinfo /proc/slabinfo /proc/modules
	done
	expect "$(kpool_lines)" = 0
}

check consumer_pins_kpool open_file_pins_kpool unload_leaves_nothing_behind
