// SPDX-License-Identifier: GPL-2.0-only
/* Questions about an object: whose it is, and how many bytes it has. */
#include "cache/typed.h"
#include "pool/route.h"

bool kpool_owns(const void *p)
{
	struct kpool_block_info info;
	size_t size;

	return !ZERO_OR_NULL_PTR(p) && (kpool_lookup(p, &info) != KPOOL_ADDRESS_UNKNOWN ||
					!kpool_guard_find(p, NULL, &size, 0));
}
EXPORT_SYMBOL_GPL(kpool_owns);

size_t kpool_size_roundup(struct kpool *pool, size_t size)
{
	size_t align = kpool_align_of(size), cost, rounded;

	if (size - 1 >= INT_MAX - PAGE_SIZE || pool->debug)
		return size;
	/* Above max_small a class's size would be a large object's. */
	if (kpool_class_serves(pool, size, 0))
		return min(kpool_class_size(size), pool->head.max_small);

	cost = kpool_raw_cost(size, align);
	rounded = kpool_kmalloc_bytes(size, align) ? cost - kpool_header_room(align) : cost;
	/* The rounded size may promise a greater alignment, which may cost more. */
	return kpool_raw_cost(rounded, kpool_align_of(rounded)) == cost ? rounded : size;
}
EXPORT_SYMBOL_GPL(kpool_size_roundup);

void kpool_free_sensitive(const void *p)
{
	struct kpool_free_call call = { .caller = _RET_IP_, .wipe = true };
	struct kpool_cache *cache = NULL;
	struct kpool_block_info info;
	size_t from = 0, size = 0;

	if (ZERO_OR_NULL_PTR(p))
		return;
	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		cache = info.bin->cache;
		size = cache->size ?: cache->stride;
		/* The first word gets the link, and in a double free has one. */
		from = sizeof(long);
		break;
	case KPOOL_ADDRESS_LARGE:
		cache = kpool_large_cache(&info);
		size = cache ? cache->size : info.capacity;
		break;
	default:
		if (kpool_guard_free(p, call))
			return;
	}

	if (cache && cache->head.entry_offset) {
		kpool_misuse(cache->pool, "%s: object %p of %s, freed by %pS", KPOOL_FAULT_WIPE, p,
			     cache->name, (void *)call.caller);
	} else if (size > from) {
		kpool_unpoison(p, size);
		memzero_explicit((void *)p + from, size - from);
	}
	kpool_free_slow(p, call.caller);
}
EXPORT_SYMBOL_GPL(kpool_free_sensitive);
