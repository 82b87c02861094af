#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL KPOOL MODULE MODE OUT: write one of the kernel's own modules to the file OUT, for
# the kpool that is built in directory KPOOL.
#
#   MODULE   overlay, bridge or dm-snapshot
#   MODE     plain: as the kernel ships it
#            watched, served: that file, after kpool-wrap

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

[ $# = 5 ] || die "usage: build.sh KERNEL KPOOL MODULE MODE OUT"
kpool=$2 module=$3 mode=$4 out=$5
shipped=$(find "$("$VM/kernel.sh" "$1")/" -name "$module.ko" -o -name "$module.ko.xz")

# The guests require no signature.
wrap() { "$kpool/module/tools/kpool-wrap" "$1" "$shipped" "$out" 2>&1 | sed '/signature/d' >&2; }

mkdir -p "$(dirname "$out")"
case $mode in
plain) xz -dcf "$shipped" >"$out" ;;
watched) wrap watch ;;
served) wrap serve ;;
*) die "there is no mode '$mode'" ;;
esac
