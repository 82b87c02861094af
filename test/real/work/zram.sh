#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Add a compressed disk, and write pages that compress and pages that do not.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

read -r number </sys/class/zram-control/hot_add
trap 'echo "$number" >/sys/class/zram-control/hot_remove' EXIT
disk=zram$number
echo lz4 >"/sys/block/$disk/comp_algorithm"
echo 1M >"/sys/block/$disk/disksize"
dd if=/dev/urandom of="/dev/$disk" bs=4096 count=3 oflag=direct 2>/dev/null
tool put "/dev/$disk" new
tool has "/dev/$disk" new
echo 1 >"/sys/block/$disk/compact"
