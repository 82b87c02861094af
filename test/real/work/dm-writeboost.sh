#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Write through a cache, and read the data back from its log.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

table='/dev/ram0 /dev/ram1 6 nr_max_batched_writeback 2 nr_read_cache_cells 2 read_cache_threshold 1'

device /dev/ram0 brd
trap 'tool dm-remove cached' EXIT
tool put /dev/ram0 old
# A cache without a superblock is formatted.
tool put /dev/ram1 blank
tool dm-create cached 2048 writeboost "$table"
tool has /dev/mapper/cached old
tool put /dev/mapper/cached new

tool dm-remove cached
tool dm-create cached 2048 writeboost "$table"
tool has /dev/mapper/cached new
