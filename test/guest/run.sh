#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [SUITE...]: the checks that need a shell in the guest, the demo, and the manual's snippets.
# In place of a suite, stock-6.12 or 6.12 stands for its share of them, and stock-5.10 for all.
# Any other kernel that is listed below stands for those of watching and serving.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

# A distribution's kernel has to find bugs unaided. The rest gain from KASAN, lockdep and kmemleak.
on_stock=(reports callsites encodings trace tree)
on_debug=(debugfs wordcount cycles)
unmodified=(watched findings served wrapped)
on_both=(examples "${unmodified[@]}")
suites=("${on_stock[@]}" "${on_debug[@]}" "${on_both[@]}" sweep stray hardened slub_debug demo snippets)
other_kernels=(stock-6.1 7.3 rt i386 arm64 clang kcsan)
kernels=(stock-6.12 6.12 stock-5.10 "${other_kernels[@]}")

cd "$TOP"
status=0
wanted=" ${*:-${suites[*]}} "
for suite; do
	[[ " ${suites[*]} ${kernels[*]} " == *" $suite "* ]] ||
		die "the guest suites are: ${suites[*]}; and the kernels: ${kernels[*]}"
done

# wrap KERNEL BUILD: give the modules that were built without kpool to kpool-wrap.
wrap() {
	local name mode

	describe_kernel "$1"
	[ "$GUEST_ARCH" != arm64 ] || need binutils-aarch64-linux-gnu:aarch64-linux-gnu-ld
	for name in plain cddl_plain; do
		for mode in watch serve; do
			CROSS_COMPILE=$([ "$GUEST_ARCH" != arm64 ] || echo aarch64-linux-gnu-) \
				"$2/module/tools/kpool-wrap" $mode "$2"/test/guest/unwrapped/$name{,-$mode}.ko || return
		done
	done
}

# guest KERNEL NAME SUITES [boot.sh OPTION...]: run those suites in one guest, whose log is $log.
guest() {
	local kernel=$1 result=true variables=() dirs=(test/guest/*/) facts='' expected='' modules

	log=$OUT/logs/$kernel-$2.log
	rm -f "$log"
	[[ " ${other_kernels[*]} " == *" $kernel "* ]] || dirs+=(docs/example/*/)
	case $kernel in
	# Every test on that kernel shares one build.
	6.12) variables=(KPOOL_CHECK=1) facts=PASSES_THROUGH=1 ;;
	# Allocation profiling warns of what the tests leak on purpose.
	kcsan) facts=PASSES_THROUGH=1 expected='cut here|WARNING: .* alloc_tag_module_unload' ;;
	i386) facts=RANDOM_CACHES=1 ;;
	esac
	build=$("$VM/build.sh" "$kernel" "${dirs[@]}" "${variables[@]}") && wrap "$kernel" "$build" &&
		mapfile -t modules < <(find "$build"/{docs/example,test/guest} -name '*.ko') &&
		"$VM/boot.sh" --name "$kernel-$2" --timeout 900 --one-core --append "SUITES=$3 $facts" \
			--expect "$expected" "${@:4}" "$kernel" test/guest/main.sh test/guest/*.sh \
			docs/example/*/*.sh module/tools/kpool-sweep test/sweep/known-* "$build/kpool.ko" \
			"${modules[@]}" >/dev/null ||
		result=false
	grep -asoE '(PASS|FAIL) [a-z_0-9]+' "$log" || true
	verdict "${2}_checks_end_cleanly_on_$kernel" $result
}

# For each site that the guest has reported, the manual's command must give a line of the module.
# shellcheck disable=SC2317
sites_lead_to_lines() {
	local site found=0

	need gdb:gdb
	while read -r _ _ site; do
		gdb -batch -ex "list *$site" "$build/test/guest/tree/top.ko" |
			grep -E "is (in|at) .*/one\.h:[0-9]+" >/dev/null || return
		found=$((found + 1))
	done < <(grep -aoE 'kpool: top: +allocate_both\+0x[0-9a-f]+' "$log")
	[ "$found" = 2 ]
}

# boot KERNEL SUITE...: run those that are wanted.
boot() {
	local chosen='' suite

	for suite in "${@:2}"; do
		[[ $wanted != *" $suite "* && $wanted != *" $1 "* ]] || chosen+=$suite,
	done
	[ -z "$chosen" ] || guest "$1" guest "$chosen"
	[[ $chosen != *tree,* ]] || verdict sites_lead_to_the_modules_own_lines sites_lead_to_lines
}

# shellcheck disable=SC2317
stray() {
	local build

	build=$("$VM/build.sh" stock-6.12 test/guest/modules) &&
		"$VM/boot.sh" --one-core --expect 'cut here|WARNING: .* (free_large_kmalloc|kfree)' \
			stock-6.12 test/guest/stray.sh "$build"/{kpool,test/guest/modules/buggy}.ko >/dev/null
}

# shellcheck disable=SC2317
demo() {
	FILE=LICENSE "$VM/demo.sh" | grep -ac "^$(wc -w <LICENSE) words," >/dev/null
}

boot stock-6.12 "${on_stock[@]}" "${on_both[@]}"
boot 6.12 "${on_debug[@]}" "${on_both[@]}"
[[ $wanted != *" stock-5.10 "* ]] || boot stock-5.10 "${on_stock[@]}" "${on_debug[@]}" "${on_both[@]}" sweep
for kernel in "${other_kernels[@]}"; do
	[[ $wanted != *" $kernel "* ]] || boot "$kernel" "${unmodified[@]}"
done
[[ $wanted != *" sweep "* ]] || guest stock-6.12 sweep sweep --cpus 1
[[ $wanted != *" stray "* ]] || verdict kfree_of_a_small_object_only_leaks_it stray
[[ $wanted != *" hardened "* ]] || guest stock-6.12 hardened hardened --append isolcpus=1 \
	--expect 'cut here|WARNING: .*__fortify_report|BUG at (lib/string_helpers|mm/usercopy)|Oops: invalid opcode'
[[ $wanted != *" slub_debug "* ]] || guest stock-6.12 slub_debug served --append 'slub_debug=F PASSES_THROUGH=1'
[[ $wanted != *" demo "* ]] || verdict demo_counts_as_wc_does demo
[[ $wanted != *" snippets "* ]] || verdict snippets_are_compiled test/guest/snippets.sh
exit $status
