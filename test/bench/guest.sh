#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: run the benchmark with the comma-separated module parameters in BENCH.
# ONLY, if set, is its parameter "only", which has commas of its own.

# The workers of a kernel that has just booted would run inside kmalloc, and count against it.
sleep "${SETTLE:-10}"
insmod /kpool.ko
# shellcheck disable=SC2046
insmod /kpool_bench.ko $(echo "$BENCH" | tr , ' ') ${ONLY:+"only=$ONLY"}
