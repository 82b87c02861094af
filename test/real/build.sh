#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL KPOOL MODULE MODE: build a copy of one of the kernel's own modules against the
# kpool that is built in directory KPOOL, and print the directory that holds MODULE.ko.
#
#   MODULE   overlay, bridge or dm-snapshot
#   MODE     plain, watched, served, or planted: watched, with the leaks of plant.sh

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

[ $# = 4 ] || die "usage: build.sh KERNEL KPOOL MODULE MODE"
name=$1 kpool=$2 module=$3 mode=$4
plant=$TOP/test/real/plant.sh

# Watching shows neither escapes nor leaks from the files that are served; watch.sh checks that.
case $module in
overlay) subdir=fs/overlayfs served=readdir.o ;;
bridge) subdir=net/bridge served='br_fdb.o br_if.o' ;;
dm-snapshot) subdir=drivers/md served='dm-snap.o dm-exception-store.o dm-snap-transient.o' ;;
*) die "there is no real module '$module'" ;;
esac

case $mode in
plain) setting='' ;;
watched | planted) setting='KPOOL_WATCH := y' ;;
served) setting="KPOOL_SERVE := $served" ;;
*) die "there is no mode '$mode'" ;;
esac

describe_kernel "$name"
kernel=$("$VM/kernel.sh" "$name")
source=$("$VM/fetch.sh" source "$SERIES")

# Planting changes a file or two, so it shares the watched build's objects.
work=$OUT/real/$name/$module-${mode/planted/watched}.work

build() {
	mkdir -p "$work/include/trace/events"
	# overlayfs may include fs/internal.h.
	(cd "$source" && rsync -rcR fs/internal.h "$subdir" "$work")
	[ -z "$setting" ] ||
		printf '%s\n' "$setting" "include $kpool/module/install/kpool.mk" >>"$work/$subdir/Makefile"
	[ "$mode" != planted ] || (cd "$work/$subdir" && "$plant" "$module")

	say "Building $module, $mode, for $name"
	# The bridge's tracepoints include br_private.h by a path that starts from that directory.
	if ! "${KMAKE[@]}" -s -C "$kernel/build" M="$work/$subdir" \
		KCFLAGS="-g0 -Werror -I$work/include/trace/events" CONFIG_DEBUG_INFO_BTF_MODULES= \
		"$module.ko" >"$work/log" 2>&1; then
		tail -n 40 "$work/log"
		die "$module did not build; see $work/log"
	fi
	cp "$work/$subdir/$module.ko" .
}

inputs() {
	echo "$kernel $source $setting"
	[ "$mode" != planted ] || cat "$plant"
	[ "$mode" = plain ] || find "$kpool"/{include,Module.symvers,module/install/kpool.mk} -type f |
		sort | xargs -d '\n' cat
}

result=$OUT/real/$name/$module-$mode-$(inputs | cksum | cut -d' ' -f1)
cached "$result" build
echo "$result"
