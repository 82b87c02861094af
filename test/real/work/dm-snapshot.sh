#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Copy chunks on write, to a persistent snapshot and to a transient one.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

device /dev/ram0 brd
trap 'tool dm-remove origin 2>/dev/null || true; tool dm-remove snap' EXIT
tool put /dev/ram0 old
dd if=/dev/zero of=/dev/ram1 bs=4096 count=2 conv=fsync 2>/dev/null
tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 P 8'
tool dm-create origin 2048 snapshot-origin /dev/ram0
tool put /dev/mapper/origin new
tool has /dev/mapper/origin new

# A persistent snapshot reads its exceptions back.
tool dm-remove snap
tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 P 8'
tool has /dev/mapper/snap old

tool dm-remove snap
tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 N 8'
tool overwrite /dev/mapper/snap 8 0
tool has /dev/mapper/origin new
