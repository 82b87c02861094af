// SPDX-License-Identifier: GPL-2.0-only
/* Questions about an object: whose it is, and how many bytes it has. */
#include "cache/typed.h"
#include "pool/debug.h"
#include "pool/route.h"

bool kpool_owns(const void *p)
{
	struct kpool_block_info info;

	if (ZERO_OR_NULL_PTR(p))
		return false;
	return kpool_lookup(p, &info) != KPOOL_ADDRESS_UNKNOWN || kpool_guard_size(p, NULL);
}
EXPORT_SYMBOL_GPL(kpool_owns);

/* Let the caller use all the bytes that kpool's object @p has, and return how many. */
size_t kpool_usable_size(const void *p)
{
	struct kpool_block_info info;
	struct kpool_cache *cache;
	size_t size = 0;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		size = info.bin->cache->size ?: info.bin->cache->stride;
		break;
	case KPOOL_ADDRESS_LARGE:
		cache = kpool_large_cache(&info);
		size = cache ? cache->size : info.capacity;
		kpool_raw_use_all(p, info.flags);
		break;
	default:
		kpool_guard_size(p, &size);
		return size;
	}
	kpool_unpoison(p, size);
	return size;
}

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

void kpool_free_sensitive_for(const void *p, unsigned long caller)
{
	struct kpool_free_call call = { .caller = caller, .wipe = true };
	struct kpool_cache *cache = NULL;
	struct kpool_block_info info;
	enum kpool_address kind;

	if (ZERO_OR_NULL_PTR(p))
		return;
	kind = kpool_lookup(p, &info);
	if (kind == KPOOL_ADDRESS_SMALL)
		cache = info.bin->cache;
	else if (kind == KPOOL_ADDRESS_LARGE)
		cache = kpool_large_cache(&info);
	else if (kpool_guard_free(p, call))
		return;

	if (cache && cache->head.entry_offset) {
		kpool_misuse(cache->pool, "%s: object %p of %s, freed by %pS", KPOOL_FAULT_WIPE, p,
			     cache->name, (void *)caller);
	} else {
		/* A small object's first word gets the link, and in a double free has one. */
		size_t from = kind == KPOOL_ADDRESS_SMALL ? sizeof(long) : 0;
		size_t size = kpool_usable_size(p);

		if (size > from)
			memzero_explicit((void *)p + from, size - from);
	}
	kpool_free_slow(p, caller);
}

void kpool_free_sensitive(const void *p)
{
	kpool_free_sensitive_for(p, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sensitive);
