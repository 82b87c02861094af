#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Compare small pools with large ones. Every figure is a count of instructions or of bytes.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

tell() { put "$*" /proc/kpool_scale; }

# figure ROW KEY: what follows KEY in the logged line that starts with ROW.
figure() { sed -n "s/.*scale: $1\( .*\)\? $2 \([0-9]*\).*/\2/p" /tmp/figures; }

cost_per_operation_stays_flat() {
	for key in fill replace free; do
		expect "$(figure 'live 1000000' $key)" -le $(($(figure 'live 100000' $key) * 5 / 4))
	done
}

memory_grows_in_proportion() {
	expect "$(figure 'live 1000000' held)" -le $(($(figure 'live 100000' held) * 21 / 2))
	expect "$(figure 'live 1000000' held)" -le $(($(figure 'live 1000000' asked) * 23 / 20))
}

# The larger pool has 245,760 more blocks, so a walk of them would pass this margin many times.
interrupts_off_time_does_not_grow() {
	expect "$(figure 'planted 100000' seen)" -ge 90000
	for key in stats shrink frees; do
		expect "$(figure 'MiB 1024' $key)" -le $(($(figure 'MiB 64' $key) + 25000))
	done
}

insmod /kpool.ko
insmod /kpool_scale.ko
sleep 10 # until the boot's workers are done
for command in 'cost 100000' 'cost 1000000' 'plant_gap 100000' 'gaps 64' 'gaps 1024' \
	'bare_gap 64' 'bare_gap 1024'; do
	tell "$command"
done
dmesg >/tmp/figures
rmmod kpool_scale kpool
check cost_per_operation_stays_flat memory_grows_in_proportion interrupts_off_time_does_not_grow
