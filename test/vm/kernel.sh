#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernel.sh NAME: get or build a kernel, and print the directory that holds its image and build/.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

name=${1,,}
describe_kernel "$name"
need make:make gcc:gcc libc6-dev libelf-dev

[[ $name != @(headers|misnumbered)-* ]] || exec "$VM/fetch.sh" "${name%%-*}" "${name#*-}"
if [ ${#CONFIGS[@]} = 0 ]; then
	if [ -z "${KERNEL_SRC-}" ]; then
		need gcc-12
		exec "$VM/fetch.sh" "${name%-*}" "$SERIES"
	fi
	CONFIGS=(base pc smp speed)
fi

need flex:flex bison:bison bc:bc perl:perl libssl-dev
if [ -n "$LLVM" ]; then
	need "clang$LLVM:clang$LLVM" "lld$LLVM:ld.lld$LLVM" "llvm$LLVM:llvm-ar$LLVM"
elif [ "$GUEST_ARCH" = arm64 ]; then
	need gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
fi

build() {
	local image=arch/x86/boot/bzImage files=0

	[ "$GUEST_ARCH" != arm64 ] || image=arch/arm64/boot/Image
	[ "$GUEST_ARCH" != um ] || image=linux
	say "Building kernel $name ($version), which takes some minutes. Log: $PWD/log"
	KMAKE+=(-C "$src" O="$PWD/build")
	{
		"${KMAKE[@]}" tinyconfig &&
			echo "$config" >>build/.config &&
			"${KMAKE[@]}" olddefconfig &&
			"${KMAKE[@]}"
	} 2>&1 | tee log | while read -r step _; do
		if [ "$step" = CC ] && ((++files % 100 == 0)); then
			say "  $files files compiled, $SECONDS s"
		fi
	done || die "the kernel did not build; see $PWD/log"
	ln -s "build/$image" image
}

kind=source
[ "$name" != uml-smp ] || kind=lazy_ipi
src=$("$VM/fetch.sh" $kind "$SERIES")
version=$(make -sC "$src" kernelversion)
config=$(cd "$VM/configs" && grep -hE '^(# )?CONFIG_' "${CONFIGS[@]/%/.config}")
dir=$CACHE/kernel-$name-$version-$(cksum <<<"$src $config" | cut -d' ' -f1)
cached "$dir" build
echo "$dir"
