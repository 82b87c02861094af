#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [PART...]: measure kpool beside its peers, print the figures and draw the charts.
# The parts are "instructions", "native", "cores", "cpus" and "nodes"; by default, all. BOOTS is
# the number of boots for each figure in time (default 5). Each boot's figures stay in bench/ in
# the build directory.
#
# With ONLY, a part is one boot that runs the workloads whose names start with one of ONLY's
# comma-separated words, and prints a short table. KERNEL is then the kernel that counts
# instructions (default 7.3), and ZERO=1 turns init_on_alloc on:
#
#   ONLY=grid KERNEL=7.3 run.sh instructions
#   ONLY=grid_4096x,arena ZERO=1 run.sh native
#   ONLY=locks,remote run.sh cpus
#   ONLY=pair_node,pair_memoryless run.sh nodes

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

here=$TOP/test/bench
results=$OUT/bench
counted=ops=16000,rounds=3
timed="Nanoseconds, median of the boots (and kmalloc's divided by that: median, least-most)"
three_nodes=(--cpus 3 --numa --memoryless)

# measure NAME KERNEL PARAMETERS [boot.sh OPTION...]: one boot, whose figures go to NAME.txt.
measure() {
	local build log trace=()

	say "Measuring $1"
	if [[ ,$3, == *,trace=* ]]; then
		[ -s trace ] || "$here/record.sh" trace
		trace=("$results/trace")
	fi
	build=$("$VM/build.sh" "$2" test/bench)
	log=$("$VM/boot.sh" --name "bench-$1" --cpus 1 --timeout 900 \
		--append "BENCH=$3" "${@:4}" "$2" "$here/guest.sh" \
		"$build/kpool.ko" "$build/test/bench/kpool_bench.ko" "${trace[@]}")
	awk '$1 == "kpool_bench:" && NF == 5 { print $2, $3, $4, $5 }' "$log" >"$results/$1.txt"
}

# show SCRIPT [awk's ARGUMENT...]
show() { awk -f "$here/figures.awk" -f "$here/$1.awk" "${@:2}"; }

# table TITLE UNIT NAME...: a column for each NAME.
table() {
	printf '\n%s\n\n' "$1"
	show table unit="$2" "${@:3}"
}

# grid TITLE PICTURE NAME...: the grid's table and heat map for each NAME.
grid() {
	printf '\n%s\n' "$1"
	show grid data="$2.dat" "${@:3}"
	need gnuplot-nox:gnuplot
	gnuplot -e "name = '$2'; heading = \"$1\"" "$here/grid.gnuplot"
	say "The heat map is $results/$2.svg"
}

instructions() {
	local kernel zero names=()

	for kernel in stock-6.12 7.3; do
		for zero in 0 1; do
			measure "$kernel,init=$zero" $kernel \
				"$counted,trace=/trace,memory=$((!zero)),longest=$((!zero))" \
				--icount --append init_on_alloc=$zero
			names+=("./$kernel,init=$zero.txt")
		done
	done
	table "Instructions for an allocation and its free (and kmalloc's divided by that)" ns \
		"${names[@]}"
	table "Memory taken from the kernel, over the bytes asked for" times_asked \
		"${names[0]}" "${names[2]}"
	table "The trace's peak, and what an emptied pool keeps, in KiB" KiB "${names[0]}" "${names[2]}"
	table "Instructions in the longest single free" ns_at_most "${names[0]}" "${names[2]}"
	grid "kmalloc's instructions divided by kpool's" grid "${names[@]}"

	gnuplot "$here/chart.gnuplot"
	say "The chart is $results/performance.svg"
}

native() {
	local boot zero

	rm -f "$results"/uml-7.3,*
	for ((boot = 1; boot <= ${BOOTS:-5}; boot++)); do
		for zero in 0 1; do
			measure "uml-7.3,init=$zero@$boot" uml-7.3 trace=/trace \
				--append "init_on_alloc=$zero SETTLE=1"
		done
	done
	table "$timed" ns ./uml-7.3,*.txt
	grid "kmalloc's time divided by kpool's" grid-time ./uml-7.3,*.txt
}

cores() {
	local boot

	rm -f "$results"/uml-smp@*
	for ((boot = 1; boot <= ${BOOTS:-5}; boot++)); do
		measure "uml-smp@$boot" uml-smp only=cores --cpus 2 --append SETTLE=1
	done
	table "On two cores. $timed" ns ./uml-smp@*.txt
}

cpus() {
	local count kernel

	# The CPUs take turns anyway, and QEMU's parallel ones can crash when a kprobe is armed.
	for kernel in stock-6.12 7.3; do
		for count in 1 2 4 8; do
			measure "$kernel,locks,cpus=$count" $kernel only=locks,ops=40000 --cpus $count \
				--icount --append SETTLE=1
		done
	done
	table "Spinlocks taken in 1000 operations, freeing on another CPU" per_1000_operations \
		./{stock-6.12,7.3},locks,cpus=*.txt
	table "Spinlocks taken in 1000 allocations, as the CPUs fill one table" per_1000_allocations \
		./{stock-6.12,7.3},locks,cpus=*.txt

	for kernel in stock-6.12 7.3; do
		measure "$kernel,cpus=2" $kernel only=remote,ops=40000,rounds=3 --cpus 2 --icount \
			--append init_on_alloc=0
	done
	table "Instructions for an allocation and its free on another CPU" ns \
		./{stock-6.12,7.3},cpus=2.txt
}

nodes() {
	local kernel

	for kernel in stock-6.12 7.3; do
		measure "$kernel,nodes=1" $kernel "$counted,only=pair_" --icount \
			--append init_on_alloc=0
		measure "$kernel,nodes=3" $kernel "$counted,only=pair_" --icount \
			--append init_on_alloc=0 "${three_nodes[@]}"
	done
	table "Instructions for an allocation and its free, with one node and with three" ns \
		./{stock-6.12,7.3},nodes=*.txt
}

# only PART: one boot, for the workloads in ONLY.
only() {
	local kernel=${KERNEL:-7.3} parameters=$counted options=(--icount) word

	case $1 in
	native) kernel=uml-7.3 parameters=rounds=15 options=(--append SETTLE=1) ;;
	cores) kernel=uml-smp parameters=cores=1 options=(--cpus 2 --append SETTLE=1) ;;
	cpus) parameters=ops=40000,rounds=3 options+=(--cpus 2) ;;
	nodes) options+=("${three_nodes[@]}") ;;
	esac
	for word in ${ONLY//,/ }; do
		[[ trace != "$word"* ]] || parameters+=,trace=/trace
	done
	measure "only-$kernel" "$kernel" "$parameters" "${options[@]}" \
		--append "ONLY=$ONLY init_on_alloc=${ZERO:-0}"
	[ -s "only-$kernel.txt" ] || die "no workload of '$1' has a name that starts with '$ONLY'"
	show brief "./only-$kernel.txt"
	show grid "./only-$kernel.txt"
}

[ $# != 0 ] || set -- instructions native cores cpus nodes
for part; do
	[[ ${part,,} =~ ^(instructions|native|cores|cpus|nodes)$ ]] ||
		die "the benchmark has no part '$part';" \
			"there are instructions, native, cores, cpus and nodes"
done
mkdir -p "$results"
cd "$results"
for part; do
	if [ -n "${ONLY-}" ]; then
		only "${part,,}"
	else
		"${part,,}"
	fi
done
