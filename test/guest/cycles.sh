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
	# Once kpool is unloaded, /proc/vmallocinfo cannot name it, so its object is known by size.
	vmalloc_object=' pages=1221 '
	for debug in '' '*' '' '*'; do
		insmod /kpool.ko "debug=$debug"
		insmod /puppet.ko
		puppet create cycle
		puppet many '300 40'
		puppet few '2 5000'
		puppet few '1 3000000'
		puppet few '1 5000000'
		grep -q "$vmalloc_object" /proc/vmallocinfo || fail "$check: no object in vmalloc"
		puppet arena 100
		rmmod puppet kpool
		expect ! -e $KPOOL
		lacks "$vmalloc_object" /proc/vmallocinfo
		lacks kpool /proc/slabinfo /proc/modules
	done
	expect "$(kpool_lines)" = 0
}

check consumer_pins_kpool open_file_pins_kpool unload_leaves_nothing_behind
