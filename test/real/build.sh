#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL KPOOL MODULE MODE OUT: write one of the kernel's own modules to the file OUT, for
# the kpool that is built in directory KPOOL.
#
#   MODULE   overlay, bridge or dm-snapshot
#   MODE     plain: as the kernel ships it
#            watched, served: that file, after kpool-wrap
#            planted: built from source with KPOOL_WATCH, and with the leaks of plant.sh

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

[ $# = 5 ] || die "usage: build.sh KERNEL KPOOL MODULE MODE OUT"
name=$1 kpool=$2 module=$3 mode=$4 out=$5
plant=$TOP/test/real/plant.sh

case $module in
overlay) subdir=fs/overlayfs ;;
bridge) subdir=net/bridge ;;
dm-snapshot) subdir=drivers/md ;;
*) die "there is no real module '$module'" ;;
esac

describe_kernel "$name"
kernel=$("$VM/kernel.sh" "$name")
shipped=$(find "$kernel/" -path "*/$subdir/$module.ko" -o -path "*/$subdir/$module.ko.xz")

build() {
	local work=$OUT/real/$name/$module.work

	mkdir -p "$work/include/trace/events"
	# overlayfs may include fs/internal.h.
	(cd "$source" && rsync -rcR fs/internal.h "$subdir" "$work")
	printf '%s\n' 'KPOOL_WATCH := y' "include $kpool/module/install/kpool.mk" >>"$work/$subdir/Makefile"
	(cd "$work/$subdir" && "$plant" "$module")

	say "Building $module, with planted leaks, for $name"
	# The bridge's tracepoints include br_private.h by a path that starts from that directory.
	if ! "${KMAKE[@]}" -s -C "$kernel/build" M="$work/$subdir" \
		KCFLAGS="-g0 -Werror -I$work/include/trace/events" CONFIG_DEBUG_INFO_BTF_MODULES= \
		"$module.ko" >"$work/log" 2>&1; then
		tail -n 40 "$work/log"
		die "$module did not build; see $work/log"
	fi
	cp "$work/$subdir/$module.ko" .
}

# The guests require no signature.
wrap() { "$kpool/module/tools/kpool-wrap" "$1" "$shipped" "$out" 2>&1 | sed '/signature/d' >&2; }

inputs() {
	echo "$kernel $source"
	cat "$plant" "$kpool"/{Module.symvers,module/install/*.{h,mk}}
}

mkdir -p "$(dirname "$out")"
case $mode in
plain) xz -dcf "$shipped" >"$out" ;;
watched) wrap watch ;;
served) wrap serve ;;
planted)
	source=$("$VM/fetch.sh" source "$SERIES")
	result=$OUT/real/$name/$module-$(inputs | cksum | cut -d' ' -f1)
	cached "$result" build
	cp "$result/$module.ko" "$out"
	;;
*) die "there is no mode '$mode'" ;;
esac
