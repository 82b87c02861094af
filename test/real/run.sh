#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh: what "make test-real" does: run modules that nobody here wrote on kpool, unmodified.
# PART picks one of these, and KERNEL stock-6.12 or real-7.3 for the first two:
#
#   watch     work on overlayfs, bridge and dm-snapshot gives no false report, and the right escapes
#   serve     the same work with each module served, and a listing comes from the lists
#   measure   instruction counts, on stock-6.12
#   planted   the sweep names each bug of plant.sh with its line
#   sites     how many of the call sites in subjects.txt can be failed
#   sweep     sweep.sh on each of subjects.txt; "sweep-apfs" and so on take one

# The parts are called by name.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/tally.sh
. "$VM/tally.sh"

here=$TOP/test/real
modules=(overlay bridge dm-snapshot)
kernels=(stock-6.12 real-7.3)
mapfile -t subjects < <(awk '/^[a-z]/ { print $1 }' "$here/subjects.txt")
parts=(watch serve measure planted sites sweep "${subjects[@]/#/sweep-}")

# one_of VALUE CHOICE...
one_of() { [[ $1 != *' '* && " ${*:2} " == *" $1 "* ]] || die "'$1' is not one of: ${*:2}"; }

# Put what every guest of this kernel needs in $files.
prepare() {
	local tree

	kpool=$("$VM/build.sh" "$kernel" test/real/kfree)
	tree=$("$VM/kernel.sh" "$kernel")
	files=$OUT/real/$kernel/files
	rm -rf "$files"
	mkdir -p "$files/needed"
	cp -r "$kpool"/{kpool,test/real/kfree/kfree_cost}.ko "$here"/{guest/common.sh,work} "$files"
	cp "$kpool/test/real/kfree/pair_cost.ko" "$files/pair-plain.ko"
	"$kpool/module/tools/kpool-wrap" serve "$files"/pair-{plain,served}.ko
	gcc -static -O2 -Wall -Werror -o "$files/tool" "$here/tool.c"
	find "$tree/" -regextype egrep \
		-regex '.*/(exportfs|llc|stp|tun|dummy|configfs|netconsole|brd|dm-mod|dm-bufio)\.ko(\.xz)?' \
		-exec cp -t "$files/needed" {} +
	find "$files/needed" -name '*.xz' -exec xz -d {} +
}

# boot NAME SCRIPT 'MODE/MODULE...' [boot.sh OPTION...]: print the guest's verdicts, and one on how
# it ended. Its log is $log.
boot() {
	local root=$OUT/real/$kernel/root verdict=PASS wanted

	log=$OUT/logs/real-$kernel-$1.log
	rm -rf "$root" "$log"
	for wanted in $3; do
		"$here/build.sh" "$kernel" "$kpool" "${wanted#*/}" "${wanted%/*}" "$root/$wanted.ko" ||
			return
	done
	"$VM/boot.sh" --name "real-$kernel-$1" --timeout 1800 --append cryptomgr.notests=1 "${@:4}" \
		"$kernel" "$here/guest/$2.sh" "$files"/* "$root"/* >/dev/null || verdict=FAIL
	grep -aoE '(PASS|FAIL) [a-z_]+' "$log" || true
	echo "$verdict ${1//-/_}_ends_cleanly_on_$kernel"
}

watch() { boot watch watch "${modules[*]/#/watched/}"; }
serve() { boot serve serve "${modules[*]/#/served/}"; }

sites() {
	local kpool subject files file work=$OUT/real/wrapped.ko

	kpool=$("$VM/build.sh" generic-6.12)
	mkdir -p "$OUT/real"
	for subject in "${subjects[@]}"; do
		files=$("$here/subject.sh" "$subject" | grep '^/') || exit
		while read -r file; do
			"$kpool/module/tools/kpool-wrap" watch "$file" "$work" 2>/dev/null &&
				objdump -r -t "$work" || exit
		done <<<"$files"
	done | awk -f "$here/sites.awk"
}

# Each guest has one CPU.
sweeps() {
	local subject commands=()

	for subject in "${subjects[@]}"; do
		! wanted sweep "sweep-$subject" || commands+=("test/real/sweep.sh $subject")
	done
	[ ${#commands[@]} = 0 ] || JOBS=$(nproc) steps "${commands[@]}"
}

measure() {
	local all="${modules[*]/#/plain/} ${modules[*]/#/served/}" options=(--icount --cpus 1 --append)
	local logs=$OUT/logs/real-$kernel

	boot zeroed measure "$all watched/overlay" "${options[@]}" init_on_alloc=1 &&
		boot unzeroed measure "$all" "${options[@]}" init_on_alloc=0 &&
		boot slub_debug measure plain/overlay "${options[@]}" 'init_on_alloc=1 slub_debug=FZPU' &&
		awk -f "$here/figures.awk" boot=on "$logs-zeroed.log" boot=off "$logs-unzeroed.log" \
			boot=slub_debug "$logs-slub_debug.log"
}

wanted() { [[ -z ${PART-} || " $* " == *" $PART "* ]]; }

run_parts() {
	for kernel in "${kernels[@]}"; do
		wanted watch serve measure || break
		prepare
		! wanted watch || step watch
		! wanted serve || step serve
		! wanted measure || [ "$kernel" != stock-6.12 ] || step measure
	done
	! wanted planted || step test/real/plant.sh
	! wanted sites || step sites
	sweeps
}

[ -z "${PART-}" ] || one_of "$PART" "${parts[@]}"
[ -z "${KERNEL-}" ] || { one_of "$KERNEL" "${kernels[@]}" && kernels=("$KERNEL"); }
if [ "${PART-}" = measure ]; then
	[ "${kernels[0]}" = stock-6.12 ] || die "instructions are counted only on stock-6.12"
	kernels=(stock-6.12)
fi

need xz-utils:xz perl:perl
cd "$TOP"
tally run_parts
