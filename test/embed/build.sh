#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL TREE: build the modules that guest.sh loads into TREE/embed/modules, and check
# that mistakes in a Kbuild are refused. TREE is kpool's, built for KERNEL.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

describe_kernel "$1"
need perl:perl
kernel=$("$VM/kernel.sh" "$1") tree=$2 dir=$2/embed
include="include $tree/module/install/kpool.mk"
precompile "$kernel" "$tree"
mkdir -p "$dir/modules"
cd "$dir"
cp -u "$tree"/test/embed/*.c .
cp -u "$tree/docs/example/embedded/main.c" example.c

# kbuild LINE...: build with a Kbuild of these lines. Debug information would only take time.
kbuild() {
	printf '%s\n' "$@" >Kbuild
	"${KMAKE[@]}" -s -C "$kernel/build" M="$dir" W=1 KCFLAGS=-Werror \
		CONFIG_DEBUG_INFO= CONFIG_DEBUG_INFO_BTF_MODULES= modules >log 2>&1
}

# build NAME LINE...: make modules/NAME.ko. All are built as host_00 and then renamed, so that kpool
# is compiled only once.
build() {
	if ! kbuild 'obj-m := host_00.o' "${@:2}" || grep -i 'warning:' log | grep -qv differs; then
		cat log >&2
		die "$1 did not build"
	fi
	rename "$1"
}

rename() { perl -0777 -pe "s/host_00/$1/g" host_00.ko >"modules/$1.ko"; }

embed() { build "$@" 'KPOOL_EMBED := host_00' "$include"; }

# refused MESSAGE LINE...
refused() {
	! kbuild "${@:2}" || die "a Kbuild was not refused with '$1'"
	grep -qF "$1" log || { cat log >&2 && die "the build did not say '$1'"; }
}

# other_release NAME FILE SCRIPT: build a consumer with headers in which sed has changed FILE.
other_release() {
	rm -rf other
	cp -r "$tree/include" other
	sed -i "$3" "other/kpool/$2"
	sed 's/\(_version_\)[0-9]*/\199/' "$tree/Module.symvers" >other/symvers
	build "$1" 'host_00-y := user.o' "ccflags-y := -I$dir/other" \
		"KBUILD_EXTRA_SYMBOLS := $dir/other/symvers"
}

# The module's own flags are no business of kpool's, and its list may come last.
build copy_00 'obj-n := off.o' 'KPOOL_EMBED := host_00.o, off' "$include" \
	'host_00-y := user.o' 'ccflags-y := -Dkpool_start=nonsense' 'subdir-ccflags-y :='
! nm host_00.ko | grep -E ' U _*kpool|__ksymtab_' >&2 || die "a copy imports or exports kpool"
echo "PASS a_copy_imports_and_exports_nothing"
for i in $(seq -w 1 29); do
	rename "copy_$i"
done

embed example 'host_00-y := example.o'
embed tardily 'host_00-y := late.o'
embed watched 'host_00-y := plain.o' 'KPOOL_WATCH := y'
embed serving 'host_00-y := plain.o' 'KPOOL_SERVE := y'
embed forever 'host_00-y := plain.o' 'KPOOL_SERVE := y' 'ccflags-y := -DPERMANENT'
embed nesting 'host_00-y := user.o' 'KPOOL_WATCH := y'
build outside 'host_00-y := user.o' "$include"
other_release release version.h 's/\(define KPOOL_VERSION_MAJOR\) .*/\1 99/'

host=('obj-m := host_00.o' 'host_00-y := plain.o')
refused 'never calls kpool_init()' "${host[@]}" 'KPOOL_EMBED := host_00' "$include"
refused 'names y, which is not a module' "${host[@]}" 'KPOOL_EMBED := y' "$include"
refused "needs a list of user's files" 'obj-m := user.o' 'KPOOL_EMBED := user' "$include"
refused 'Set KPOOL_EMBED before' "${host[@]}" "$include" 'KPOOL_EMBED := host_00'
echo "PASS mistakes_in_a_kbuild_are_named"
