# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In the guest: look for each name in names.txt that a running kernel shows.
# shellcheck disable=SC2317 # check and each call them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

EVENTS=/sys/kernel/tracing/events/kpool

# each KIND: call the function KIND with the words of each such line of the list.
each() {
	grep "^$1 " /names.txt >/tmp/lines
	set -f
	while read -r line; do $line; done </tmp/lines
	set +f
}

parameter() {
	insmod /kpool.ko "$1=$2"
	expect "$(cat "/sys/module/kpool/parameters/$1")" = "$2"
	rmmod kpool
}

tracepoint() {
	event=$1
	shift
	for field; do
		grep -qE "field:.*[ *]$field(\[.*\])?;.*offset" "$EVENTS/$event/format" ||
			fail "$check: $event has no $field"
	done
}

readable() { cat "$KPOOL/$1" >/dev/null; }

writable() { put "$2" "$KPOOL/$1"; }

keys() {
	file=$1
	shift
	for key; do
		grep -qE "^$key +[0-9]+\$" "$KPOOL/$file" || fail "$check: $file has no $key"
	done
}

columns() {
	file=$1
	shift
	expect "$(head -n 1 "$KPOOL/$file" | xargs | cut -d' ' -f "1-$#")" = "$*"
}

documented_parameters_remain() { each parameter; }

documented_tracepoints_remain() { each tracepoint; }

documented_debugfs_paths_keys_and_columns_remain() {
	for kind in readable writable keys columns; do each $kind; done
}

mount -t tracefs trace /sys/kernel/tracing
check documented_parameters_remain
insmod /kpool.ko debug=wordcount
insmod /wordcount.ko
insmod /leaky.ko
check documented_debugfs_paths_keys_and_columns_remain documented_tracepoints_remain
