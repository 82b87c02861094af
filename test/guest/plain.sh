# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# What the checks of the plain module share; see served/main.c.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

KMALLOCS='constant constant_node kmalloc kmalloc_node kmalloc_array kmalloc_array_node
	kmalloc_track_caller kmalloc_node_track_caller kzalloc kzalloc_node kzalloc_objs kcalloc
	kcalloc_node'
KVMALLOCS='kvmalloc kvmalloc_node kvmalloc_array kvzalloc kvzalloc_node kvcalloc kvcalloc_node'
# These are watched, but never served.
COPIES='krealloc krealloc_array kvrealloc kmemdup kmemdup_array kmemdup_nul kstrdup kstrndup
	kasprintf kvasprintf kvasprintf_const memdup_user memdup_array_user kvmemdup kstrdup_const
	memdup_user_nul strndup_user vmemdup_user vmemdup_array_user'
CACHE_ALLOCS='kmem_cache_alloc kmem_cache_zalloc kmem_cache_alloc_node kmem_cache_alloc_lru
	kmem_cache_alloc_bulk'
VMALLOCS='vmalloc vzalloc vmalloc_user vmalloc_32 vmalloc_node vzalloc_node __vmalloc vmalloc_array
	vcalloc'
FREES='kfree kfree_by_pointer __free kfree_const kfree_sensitive kvfree kvfree_atomic
	kvfree_sensitive kfree_bulk realloc_to_nothing'
RCU_FREES='kfree_rcu kfree_rcu_mightsleep call_rcu'

# has_symbol NAME
has_symbol() { grep -qm1 " $1\$" /proc/kallsyms; }

# if_kernel_has SYMBOL WORD...: print the words.
if_kernel_has() { ! has_symbol "$1" || { shift && echo "$@"; }; }

# use FILE [PARAMETER...]: load it, and have what follows act on it. plain-watch.ko is "plain".
use() {
	module=${1%-*}
	# The plain module always has its cache.
	case $module in watched | plain) caches=1 ;; *) caches=0 ;; esac
	pool=$POOLS/$module
	file=$1
	shift
	insmod "/$file.ko" "$@"
}

# try COMMAND ARGUMENT...
try() {
	parameter=/sys/module/$module/parameters/$1
	shift
	echo "$*" >"$parameter"
}

plain() { try "$@" || fail "${check-}: '$*' failed"; }

no_memory() { failed_with 'Cannot allocate memory' try "$@"; }

# has OBJECTS [BYTES]: the pool has just these. This starts no process, since it is called often.
has() {
	while read -r key number; do
		case $key in
		objects) objects=$((number - caches)) ;;
		bytes_in_use) bytes=$number ;;
		esac
	done <"$pool/stats"
	[ "$objects $bytes" = "$1 ${2-$bytes}" ]
}

holds() { has "$@" || fail "${check-}: ${call-}: $objects objects and $bytes bytes, not $*"; }

# Unload the module, which has left nothing and done nothing wrong.
unload_cleanly() {
	expect "$(value errors "$pool/stats")" = 0
	rmmod "$module"
	expect ! -e "$pool"
	dmesg >/tmp/log
	lacks 'kpool: .*(leaked|destroyed|may appear|got no record|no-lock)' /tmp/log
}

# each_is_recorded FREE CALL...: and can be made to fail, which leaves nothing behind.
each_is_recorded() {
	free=$1
	shift
	for call; do
		plain alloc "$call" 40
		holds 1 40
		plain free "$free"
		holds 0 0
		put 1 "$pool/fail_nth"
		! try alloc "$call" 40 2>/dev/null || fail "$check: $call did not fail"
		holds 0 0
	done
}

# shellcheck disable=SC2046,SC2086 # The lists are split.
every_allocator_is_recorded() {
	each_is_recorded kvfree $KMALLOCS $KVMALLOCS $COPIES called_from_outside \
		$(if_kernel_has kmem_buckets_create kmem_buckets_alloc) \
		$(if_kernel_has krealloc_node_align_noprof krealloc_node kvrealloc_node)
	each_is_recorded kmem_cache_free $CACHE_ALLOCS
	each_is_recorded vfree $VMALLOCS $(if_kernel_has vrealloc_node_align_noprof vrealloc) \
		$(if_kernel_has 'vmalloc_huge.*' vmalloc_huge)
	for free in $(if_kernel_has kfree_nolock kfree_nolock kfree_nolock_irqs_off kfree_rcu_nolock); do
		each_is_recorded $free kmalloc_nolock
	done
	plain alloc constant 300000
	holds 1 300000
	plain free kfree
}

every_free_is_seen() {
	for call in $FREES $RCU_FREES; do
		plain alloc kmalloc 40
		holds 1
		plain free "$call"
		eventually has 0 0
	done
	expect "$(squeezed "$pool/escapes")" = 'count allocated_by freed_by'
}

# lists COLUMN: the sum of the column "kept", "served" or "missed" of the served account's lists.
lists() {
	awk -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
		{ sum += $column } END { print sum + 0 }' $POOLS/served/lists
}

# serves COUNT CALL [SIZE]: of 100 such calls that follow 100 others, a list answers COUNT.
serves() {
	# The timer may empty the lists meanwhile.
	for _ in 1 2 3; do
		before=$(lists served)
		plain burst "$2" "${3-40}" 100
		middle=$(lists served)
		plain burst "$2" "${3-40}" 100
		after=$(lists served)
		[ $((after - middle)) != "$1" ] || { [ "$1" != 0 ] || expect "$before" = "$after"; return; }
	done
	fail "$check: a list answered $((after - middle)) of 100 calls of $2, not $1"
}

# Each CPU has lists of its own.
stay_on_cpu() { taskset -p $((1 << $1)) $$ >/dev/null; }
