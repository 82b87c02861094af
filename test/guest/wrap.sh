#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# wrap.sh: what kpool-wrap does with good and bad files, and kpool.mk with good and bad settings.
# wrapped.sh runs the modules that kpool-wrap makes.

# The checks are called by name.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

need xz-utils:xz zstd:zstd
build=$("$VM/build.sh" stock-6.12 test/guest/{unwrapped,tree})
kernel=$("$VM/kernel.sh" stock-6.12)
tool=$build/module/tools/kpool-wrap
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$build/test/guest/unwrapped/plain.ko" .

# refuses MESSAGE MODE IN [OUT]: it says so, and leaves no file.
refuses() {
	local before said

	before=$(ls -A)
	! said=$("$tool" "$2" "$3" "${4-out.ko}" 2>&1) && [[ $said == *"$1"* && $(ls -A) == "$before" ]] &&
		return
	say "kpool-wrap ${*:2}: wanted '$1', got '$said'"
	return 1
}

depends() { tr '\0' '\n' <"$1" | sed -n 's/^depends=//p'; }

compressed_modules_give_the_same_result() {
	local program

	"$tool" watch plain.ko first.ko || return
	for program in xz zstd gzip; do
		$program -c plain.ko >packed && "$tool" watch packed again.ko && cmp first.ko again.ko || return
	done
	cmp plain.ko "$build/test/guest/unwrapped/plain.ko" && [ "$(depends first.ko)" = kpool ]
}

dropped_signature_is_mentioned() {
	"$tool" serve "$(find "$kernel/root" -name bridge.ko.xz)" bridge.ko 2>&1 | grep -q 'signature' &&
		! grep -aq 'signature appended' bridge.ko && [[ $(depends bridge.ko) == *llc*,kpool ]] &&
		[ -z "$("$tool" serve plain.ko quiet.ko 2>&1)" ]
}

files_that_are_no_modules_are_refused() {
	: >empty
	xz -c plain.ko | head -c 1000 >cut.ko.xz || true
	head -c 1000 plain.ko >cut.ko
	refuses 'not a file' watch absent.ko && refuses 'not a file' watch . &&
		refuses 'not a kernel module' watch empty &&
		refuses 'not a kernel module' watch "$TOP/LICENSE" &&
		refuses 'not a kernel module' watch /bin/sh &&
		refuses 'not a kernel module' watch "$build/module/main.o" &&
		refuses 'damaged' watch cut.ko.xz && refuses 'damaged' watch cut.ko &&
		refuses 'usage' trace plain.ko
}

modules_that_have_kpool_already_are_refused() {
	"$tool" serve plain.ko once.ko && refuses 'wrapped already' watch once.ko &&
		refuses 'wrapped already' serve "$build/test/guest/tree/top.ko" &&
		refuses 'is kpool' serve "$build/kpool.ko"
}

module_of_a_kernel_without_kpool_is_refused() {
	sed 's/vermagic=6/vermagic=4/' plain.ko >other.ko &&
		refuses 'is for kernel 4.12' watch other.ko
}

input_is_never_changed() {
	ln -s plain.ko link.ko && refuses 'never changed' watch plain.ko ./plain.ko &&
		refuses 'never changed' watch link.ko plain.ko && refuses 'cannot be written' watch plain.ko no/out.ko &&
		refuses "not a file's name" watch plain.ko .
}

odd_names_stay_text() {
	# shellcheck disable=SC2016
	local name='-a b*$(touch run);"@é'

	cp -- plain.ko "$name" && "$tool" watch "$name" "$name.out" && cmp first.ko "./$name.out" && [ ! -e run ]
}

# kbuild TARGET LINE...: build a copy of the tree's top module with a Kbuild of these lines.
kbuild() {
	mkdir -p kbuild
	cp "$TOP"/test/guest/tree/{top.c,one.h} kbuild
	printf '%s\n' 'obj-m := top.o' "include $build/module/install/kpool.mk" "${@:2}" >kbuild/Kbuild
	make -sC "$kernel/build" M="$work/kbuild" CONFIG_DEBUG_INFO_BTF_MODULES= "$1" >log 2>&1
}

one_module_can_be_built_by_name() {
	kbuild top.ko 'KPOOL_SERVE := yes' && nm kbuild/top.ko | grep ' U __kpool_serve_kfree' >/dev/null
}

mistyped_setting_stops_the_build() {
	! kbuild modules 'KPOOL_SERVE := ys' && grep -q "KPOOL_SERVE is 'ys'" log &&
		! kbuild modules 'KPOOL_WATCH := top.o' && grep -q "KPOOL_WATCH is 'top.o'" log
}

# A row whose prototype differs is silently left out, which on this kernel none may be.
every_failable_row_is_wrapped() {
	local row

	while read -r row; do
		! grep -qP "\t$row(_noprof)?\tvmlinux" "$kernel/build/Module.symvers" ||
			grep -qP "\t__kpool_watch_$row(_noprof)?\t" "$build/Module.symvers" ||
			{ say "$row is left out" && return 1; }
	done < <(sed -nE 's/^__KPOOL_ROW\((\w+),.*/\1/p' "$TOP/module/install/failable.h")
}

status=0
for check in compressed_modules_give_the_same_result dropped_signature_is_mentioned \
	files_that_are_no_modules_are_refused modules_that_have_kpool_already_are_refused \
	module_of_a_kernel_without_kpool_is_refused input_is_never_changed odd_names_stay_text \
	one_module_can_be_built_by_name mistyped_setting_stops_the_build every_failable_row_is_wrapped; do
	verdict $check $check
done
exit $status
