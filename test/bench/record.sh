#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# record.sh FILE: record the kmalloc and kfree calls of Debian's kernel while it unpacks an
# archive, walks the tree and moves data over its loopback.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

[ $# = 1 ] || die "usage: record.sh FILE"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

kernel=$("$VM/kernel.sh" stock-6.12)
tar -cf "$work/archive.tar" --sort=name -C "$kernel"/root/usr/src/*-common/include linux
"$VM/boot.sh" --name bench-record --cpus 1 --timeout 900 --output "$work/calls.gz" stock-6.12 \
	"$TOP/test/bench/record-guest.sh" "$work/archive.tar" >/dev/null
gunzip "$work/calls.gz"
mv "$work/calls" "$1"
