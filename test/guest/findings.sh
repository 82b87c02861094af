# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Each kind of memory and each finding, in the file "findings"; see watched/faulty.c.

# shellcheck source=test/guest/plain.sh
. /plain.sh

# What KASAN or a lack of tracepoints leaves of some lists.
PAGES=$(if_kernel_has tracepoint_probe_register pages)
SKB=$(! has_symbol consume_skb || has_symbol report_cfi_failure ||
	if_kernel_has tracepoint_probe_register skb)
VMALLOC=$(has_symbol kasan_report || echo vmalloc)
case $(uname -r) in
5.*) REMEMBERED='' ;;
*) REMEMBERED=$(if_kernel_has tracepoint_probe_register y) ;;
esac
ALL="kmalloc string by_rcu kvmalloc huge asking vmalloc object typesafe pages put_page exact percpu
	cache mempool embedded element workqueue proc thread $(if_kernel_has consume_skb skb)"

# finds FINDING 'KIND...' MISTAKE [DETAIL]: with each kind, the mistake gives just that finding.
finds() {
	for kind in $2; do
		put 0 $KPOOL/findings
		plain work "$kind" "$3"
		# A write after free shows when the object leaves the quarantine.
		[ "$1" != write-after-free ] || put 1 "$pool/shrink"
		rows=''
		while read -r what name _ count _ _ _ _ detail; do
			[ "$what" = finding ] || rows="$rows$what $name $count $detail"
		done <$KPOOL/findings
		# shellcheck disable=SC2254 # It is a pattern.
		case $rows in
		"$1 faulty 1 "${4-*}) ;;
		*) fail "$check: '$kind $3' gave '$rows'" ;;
		esac
	done
}

has_row() { grep -q "^$1 " $KPOOL/findings || fail "$check: no '$1' in $(cat $KPOOL/findings)"; }

no_findings() { expect "$(sed 1d $KPOOL/findings)" = ''; }

right_use_of_each_kind_finds_nothing() {
	use faulty
	for kind in $ALL waiting; do plain work "$kind" nothing; done
	plain work kmalloc ksize
	plain work typesafe write
	plain work element kfree
	for kind in page first; do plain work $kind oddly; done
	! grep -q 'zone *DMA$' /proc/zoneinfo || plain work dma oddly
	put 1 "$pool/fail_nth"
	plain work counter oddly
	put 0 "$pool/fail_nth"
	holds 3 0
	unload_cleanly
	no_findings
}

freed_objects_do_not_fill_their_cgroup() {
	use faulty
	mount -t cgroup2 cgroup2 /sys/fs/cgroup
	put +memory /sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/small
	put 8M /sys/fs/cgroup/small/memory.max
	(put 0 /sys/fs/cgroup/small/cgroup.procs && plain work billed oddly)
	rmdir /sys/fs/cgroup/small
	umount /sys/fs/cgroup
	unload_cleanly
}

each_kind_can_be_failed() {
	use faulty
	for kind in $ALL; do
		put 1 "$pool/fail_nth"
		! try work "$kind" nothing 2>/dev/null || fail "$check: $kind did not fail"
	done
	put 1 "$pool/fail_nth"
	plain work waiting nothing
	expect "$(cat "$pool/fail_nth")" = 1
	unload_cleanly
	no_findings
}

double_free_is_found_and_not_passed_on() {
	use faulty
	finds double-free "kmalloc by_rcu kvmalloc huge vmalloc object typesafe percpu $PAGES" twice
	finds double-free "${REMEMBERED:+cache mempool workqueue}" twice
	finds double-free kmalloc realloc
	# The kernel frees it second, which KASAN reports too; and then first.
	has_symbol kasan_report || finds double-free "${PAGES:+to_device}" and_kfree
	finds double-free "${REMEMBERED:+to_device}" then_kfree
	holds 3 0
	put 0 $KPOOL/findings
	rmmod faulty
	no_findings
}

wrong_free_is_found_and_made_right() {
	use faulty
	finds wrong-free 'kvmalloc huge vmalloc percpu' kfree '*given to kfree()'
	finds wrong-free 'kmalloc kvmalloc object' vfree '*given to vfree()'
	finds wrong-free 'kmalloc object' cache '*given to kmem_cache_free()*'
	finds wrong-free "$PAGES" order '*wrong cache or order'
	holds 3 0
	rmmod faulty
}

pointer_into_an_object_is_found() {
	use faulty
	finds interior-free 'kmalloc object' middle '*at offset 56,*'
	finds interior-free 'kvmalloc vmalloc' middle
	holds 3 0
	rmmod faulty
}

bad_writes_are_found() {
	use faulty
	finds overrun 'kmalloc string object typesafe percpu' overrun '*at offset 64'
	finds overrun "kvmalloc $VMALLOC" overrun
	finds write-after-free "kmalloc kvmalloc vmalloc object percpu $PAGES" write '*at offset 20'
	put 0 $KPOOL/findings
	plain work kmalloc write
	no_findings
	rmmod faulty
	grep -qE '^write-after-free faulty kmalloc 1 64 get[^ ]*\[faulty\][^ ]* put[^ ]*\[faulty\] - ' \
		$KPOOL/findings || fail "$check: $(cat $KPOOL/findings)"
}

blocking_in_atomic_context_is_found() {
	use faulty
	finds atomic 'kmalloc object' atomic
	rmmod faulty
}

leak_of_each_kind_is_found() {
	put 0 $KPOOL/findings
	use faulty
	kinds="kmalloc kvmalloc vmalloc object percpu cache mempool element workqueue $PAGES $SKB"
	# kmemleak would fail the boot for all but the first.
	[ ! -e /sys/kernel/debug/kmemleak ] || kinds=kmalloc
	for kind in $kinds; do plain work "$kind" leak; done
	overrun=$(echo "$kinds" | grep -owE 'kmalloc|percpu')
	for kind in $overrun; do plain work "$kind" keep_overrun; done
	rmmod faulty
	for kind in $kinds; do has_row "leak faulty $kind"; done
	for kind in $overrun; do has_row "overrun faulty $kind 1"; done
}

findings_are_not_rate_limited() {
	put 0 $KPOOL/findings
	use faulty
	dmesg -n 1
	for _ in $(seq 15); do plain work kmalloc twice; done
	plain work kmalloc overrun
	dmesg -n 7
	expect "$(pool_stat faulty errors)" = 16
	rmmod faulty
	expect "$(awk 'NR > 1 { print $1, $4, $5 }' $KPOOL/findings | squeezed -)" = \
		'double-free 15 960,overrun 1 64'
	refused put 1 $KPOOL/findings
}

live_stacks_tell_a_wrappers_callers_apart() {
	use swept bug=wrapper
	plain work L
	expect "$(awk 'NR > 1 { print $1, $2, $3 }' "$pool/live_stacks" | squeezed -)" = \
		'4096 1 kmalloc,8 1 kmalloc'
	expect "$(grep -cE ' leak[^ ]*\[swept\],work[^ ]*\[swept\],' "$pool/live_stacks")" = 2
	expect "$(grep -c leak "$pool/callsites")" = 1
	rmmod swept
}

# Twelve objects of 8 MiB are six times the quarantine's size.
quarantine_is_bounded() {
	use faulty
	before=$(value MemFree: /proc/meminfo)
	for _ in $(seq 12); do plain work huge nothing; done
	sleep 0.2
	expect $((before - $(value MemFree: /proc/meminfo))) -lt 48000
	# Again, with the workers on the CPU that the module keeps busy.
	workers=/sys/devices/virtual/workqueue/cpumask
	cpus=$(cat $workers)
	put 1 $workers
	expect "$(taskset 1 sh -c 'echo huge oddly >/sys/module/faulty/parameters/work && echo fit')" = fit
	put "$cpus" $workers
	unload_cleanly
}

objects_past_the_most_records_are_counted() {
	put 0 $KPOOL/findings
	use faulty
	most=$(cat $KPOOL/max_records)
	put 3 $KPOOL/max_records
	plain work kmalloc nothing
	put "$most" $KPOOL/max_records
	rmmod faulty
	has_row 'incomplete faulty - 1'
}

insmod /kpool.ko
check right_use_of_each_kind_finds_nothing each_kind_can_be_failed \
	double_free_is_found_and_not_passed_on wrong_free_is_found_and_made_right \
	pointer_into_an_object_is_found bad_writes_are_found findings_are_not_rate_limited \
	objects_past_the_most_records_are_counted
# Such a kernel prints a splat of its own.
has_symbol __might_sleep || check blocking_in_atomic_context_is_found
[ -e /sys/kernel/debug/kmemleak ] || check quarantine_is_bounded
! has_symbol mem_cgroup_from_task || check freed_objects_do_not_fill_their_cgroup
[ -e /sys/kernel/debug/kmemleak ] || ! has_symbol stack_trace_save ||
	check live_stacks_tell_a_wrappers_callers_apart
check leak_of_each_kind_is_found
rmmod kpool
