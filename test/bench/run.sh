#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [PART...]: measure kpool beside its peers, print the figures and draw the chart.
# The parts are "instructions", "native" and "cpus"; by default, all. BOOTS is the number of
# native boots for each figure (default 5). Each boot's figures stay in bench/ in the build directory.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

here=$TOP/test/bench
results=$OUT/bench

# measure NAME KERNEL PARAMETERS [boot.sh OPTION...]: one boot, whose figures go to NAME.txt.
measure() {
	local build log

	say "Measuring $1"
	build=$("$VM/build.sh" "$2" test/bench)
	log=$("$VM/boot.sh" --name "bench-$1" --cpus 1 --timeout 900 \
		--append "BENCH=trace=/trace,$3" "${@:4}" "$2" "$here/guest.sh" \
		"$build/kpool.ko" "$build/test/bench/kpool_bench.ko" "$results/trace")
	awk '$1 == "kpool_bench:" && NF == 5 { print $2, $3, $4, $5 }' "$log" >"$results/$1.txt"
}

# table TITLE UNIT NAME...: a column for each NAME.
table() {
	printf '\n%s\n\n' "$1"
	(cd "$results" && awk -v unit="$2" -f "$here/table.awk" "${@:3}")
}

instructions() {
	local kernel zero names=()

	for kernel in stock-6.12 7.3; do
		for zero in 0 1; do
			measure "$kernel,init=$zero" $kernel ops=16000,rounds=3,memory=$((!zero)) \
				--icount --append init_on_alloc=$zero
			names+=("./$kernel,init=$zero.txt")
		done
	done
	table "Instructions for an allocation and its free (and kmalloc's divided by that)" ns \
		"${names[@]}"
	table "Memory taken from the kernel, over the bytes asked for" times_asked \
		"${names[0]}" "${names[2]}"
	table "The trace's peak, in KiB" KiB "${names[2]}"

	need gnuplot-nox:gnuplot
	(cd "$results" && gnuplot "$here/chart.gnuplot")
	say "The chart is $results/performance.svg"
}

native() {
	local boot kernel zero

	rm -f "$results"/uml-*
	for ((boot = 1; boot <= ${BOOTS:-5}; boot++)); do
		for kernel in uml-6.12 uml-7.3; do
			for zero in 0 1; do
				measure "$kernel,init=$zero@$boot" $kernel rounds=15 \
					--append "init_on_alloc=$zero SETTLE=1"
			done
		done
	done
	table "Nanoseconds, median of the boots (and kmalloc's divided by that: median, least-most)" \
		ns ./uml-*.txt
}

cpus() {
	local count kernel

	# The CPUs take turns anyway, and QEMU's parallel ones can crash when a kprobe is armed.
	for count in 1 2 4 8; do
		measure "cpus=$count" stock-6.12 only=none,locks=1,ops=40000 --cpus $count \
			--icount --append SETTLE=1
	done
	table "Spinlocks taken in 1000 operations, freeing on another CPU" per_1000_operations \
		./cpus=*.txt

	for kernel in stock-6.12 7.3; do
		measure "$kernel,cpus=2" $kernel only=remote,ops=40000,rounds=3 --cpus 2 --icount \
			--append init_on_alloc=0
	done
	table "Instructions for an allocation and its free on another CPU" ns ./*,cpus=2.txt
}

[ $# != 0 ] || set -- instructions native cpus
for part; do
	[[ ${part,,} =~ ^(instructions|native|cpus)$ ]] ||
		die "the benchmark has no part '$part'; there are instructions, native and cpus"
done
mkdir -p "$results"
cd "$results"
[ -s trace ] || "$here/record.sh" trace
for part; do
	"${part,,}"
done
