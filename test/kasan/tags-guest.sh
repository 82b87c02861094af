#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest with memory tags. A CPU stops checking them at its first report, so that comes last.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

parameters=/sys/module/kpool_mistakes/parameters

# try MISTAKE SIZE...
try() {
	mistake=$1
	shift
	for size; do
		put "$size" $parameters/size
		put "$mistake" $parameters/make
	done
}

reports() { dmesg | grep -c 'BUG: '; }

tags_report_no_correct_use() {
	for debug in 1 0; do
		put $debug $parameters/debug
		try nothing 1 13 64 5000 12000 5000000
		try type_safe_read 13 64 5000
	done
	expect "$(reports)" = 0
}

tags_report_the_use_of_a_freed_small_object() {
	try use_after_free 64
	logged 'KASAN: .*use-after-free in touch'
	expect "$(reports)" = 1
}

insmod /kpool.ko
insmod /kpool_mistakes.ko
check tags_report_no_correct_use tags_report_the_use_of_a_freed_small_object
rmmod kpool_mistakes kpool
