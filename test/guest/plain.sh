# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# What the checks of the plain module share; see served/main.c. $module is "watched" or "served".

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

KMALLOCS='kmalloc kmalloc_node kmalloc_array kmalloc_array_node kmalloc_track_caller
	kmalloc_node_track_caller kvmalloc kvmalloc_node kvmalloc_array krealloc
	krealloc_array kvrealloc kzalloc kzalloc_node kzalloc_objs kcalloc kcalloc_node kvzalloc
	kvzalloc_node kvcalloc kvcalloc_node kmemdup kmemdup_array kmemdup_nul kstrdup kstrndup
	kasprintf kvasprintf memdup_user memdup_array_user'
# These are watched, but never served.
OTHER_COPIES='kvmemdup kstrdup_const memdup_user_nul strndup_user vmemdup_user vmemdup_array_user'
CACHE_ALLOCS='kmem_cache_alloc kmem_cache_zalloc kmem_cache_alloc_node kmem_cache_alloc_lru
	kmem_cache_alloc_bulk'
VMALLOCS='vmalloc vzalloc vmalloc_user vmalloc_32 vmalloc_node vzalloc_node __vmalloc vmalloc_array
	vcalloc'
FREES='kfree kfree_by_pointer __free kfree_const kfree_sensitive kvfree kvfree_atomic
	kvfree_sensitive kfree_bulk realloc_to_nothing'
RCU_FREES='kfree_rcu kfree_rcu_mightsleep call_rcu'

# use MODULE [PARAMETER...]: load it, and have what follows act on it.
use() {
	module=$1
	pool=$POOLS/$1
	shift
	insmod "/$module.ko" "$@"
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
		objects) objects=$number ;;
		bytes_in_use) bytes=$number ;;
		esac
	done <"$pool/stats"
	[ "$objects $bytes" = "$1 ${2-$bytes}" ]
}

holds() { has "$@" || fail "${check-}: ${call-}: $objects objects and $bytes bytes, not $*"; }

# Unload the module, which has left nothing and done nothing wrong.
unload_cleanly() {
	expect "$(pool_stat "$module" errors)" = 0
	rmmod "$module"
	expect ! -e "$pool"
	dmesg >/tmp/log
	lacks 'kpool: .*(leaked|destroyed|may appear|no memory to record)' /tmp/log
}
