#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# exports.sh SERIES...: each function that the slab and vmalloc code of those kernels exports, and that
# allocates or frees, must have a row in imports.h, or a reason here for having none.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

left_out=(
	# These hand out no memory, and take none back.
	kmalloc_caches kmalloc_size_roundup random_kmalloc_seed is_vmalloc_addr
	is_vmalloc_or_module_addr vmalloc_to_page vmalloc_to_pfn remap_vmalloc_range
	remap_vmalloc_range_partial kvfree_rcu_barrier kvfree_rcu_barrier_on_cache
	# This frees an area of addresses, which no call of the table allocates.
	free_vm_area
	# Exported only for the kernel's own tests.
	__vmalloc_node
)

# exports SERIES
# shellcheck disable=SC2317
exports() {
	local source file

	source=$("$VM/fetch.sh" source "$1")
	for file in mm/{slub,slab_common,util,vmalloc}.c lib/kasprintf.c; do
		sed -nE 's/^EXPORT_SYMBOL(_GPL)?\((\w*(alloc|dup|printf|free)\w*)\).*/\2/p' "$source/$file"
	done | sed 's/_noprof$//' | sort -u
}

# shellcheck disable=SC2317 # verdict calls it
all_are_known() {
	local found

	found=$(exports "$1") && [[ $found == *kvfree* ]] &&
		! grep -vxF -f <(sed -nE 's/^__KPOOL_ROW\((\w+),.*/\1/p' "$TOP/module/install/imports.h") \
			-f <(printf '%s\n' "${left_out[@]}") <<<"$found" >&2
}

status=0
for series; do
	verdict "every_allocating_export_of_${series}_is_wrapped_or_left_out" all_are_known "$series"
done
exit $status
