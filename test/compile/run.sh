#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Check what the compiler accepts and refuses of a consumer, on Debian's own configuration.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

name=${1:-stock-6.12} failed=()
describe_kernel "$name"
kernel=$("$VM/kernel.sh" "$name")
work=$OUT/compile-$name
rm -rf "$work"
mkdir -p "$work"
cp "$TOP"/test/compile/{Kbuild,*.c} "$work"

# compile NAME OBJECT FLAG: with the kernel's own warnings, so a refusal is one that users get.
compile() {
	LC_ALL=C "${KMAKE[@]}" -s -C "$kernel/build" M="$work" KPOOL="$TOP" KCFLAGS="$3" "$2" \
		>"$work/$1.log" 2>&1
}

judge() {
	echo "$1 $2"
	[ "$1" = PASS ] || failed+=("$work/$2.log")
}

# accepted NAME OBJECT [FLAG]
accepted() {
	if compile "$1" "$2" "-Werror ${3-}"; then judge PASS "$1"; else judge FAIL "$1"; fi
}

# refused NAME OBJECT DEFINITION REGEX: it fails, with an error that matches REGEX.
refused() {
	if ! compile "$1" "$2" "-D$3" && grep -qE "error: .*($4)" "$work/$1.log"; then
		judge PASS "$1"
	else
		judge FAIL "$1"
	fi
}

accepted right_types_compile typed.o
refused constructor_of_another_type_is_refused typed.o INIT_TAG=other 'conn_init.*incompatible'
refused constructor_that_returns_bool_is_refused typed.o INIT_RESULT=bool 'returns int'
refused constructor_with_an_extra_argument_is_refused typed.o INIT_ARGUMENTS=0,0 'too many arg'
refused destructor_of_another_type_is_refused typed.o FINI_TAG=other 'incompatible.*struct other'
refused result_of_another_type_is_refused typed.o RESULT_TAG=other 'struct other.*incompatible'
refused over_aligned_type_is_refused typed.o ALIGNMENT=128 'over-aligned'
accepted compiler_knows_the_size_of_pool_objects sizes.o
accepted compiler_knows_the_size_of_arena_memory sizes.o -DARENA
# As for kmalloc, this one is only a warning.
refused fortify_sees_an_overrun sizes.o 'EXCESS=1 -Werror' '__write_overflow'

[ ${#failed[@]} = 0 ] || die "the compiler did not do as expected; see ${failed[*]}"
