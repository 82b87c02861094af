/* SPDX-License-Identifier: GPL-2.0-only */
/* The per-CPU lists in front of the kernel's caches. */
#ifndef KPOOL_SERVE_LIST_H
#define KPOOL_SERVE_LIST_H

#include "serve/slab.h"

/* One CPU's free objects of one cache. The lock in @pcp guards it all. */
struct kpool_served_list {
	struct __kpool_pcp pcp;
	unsigned long traits;	/* of the slabs whose objects a free may push at once */
	unsigned long hits;	/* allocations that it has served */
	unsigned long misses;	/* and that found it empty */
	unsigned long spent;	/* misses that have raised its cap, or no longer may */
};

int kpool_serve_get(void);
void kpool_serve_put(void);
void kpool_serve_exit(void);

void kpool_serve_free_slow(void *object, size_t index, unsigned long traits);

/* Read the link in a free @object of cache @index. False if it has none, or ends a list. */
static __always_inline bool kpool_served_next(const void *object, size_t index, void **next)
{
	const struct __kpool_mem *map = &__kpool_mem;
	unsigned long offset = (*(const unsigned long *)object * map->key) ^ (unsigned long)object;
	struct page *page;

	/* The span grew before any object beyond it was listed. */
	if (offset >= data_race(map->span))
		return false;
	*next = (void *)(map->base + offset);
	if (BITS_PER_LONG > 32 || *next == map->end)
		return true;

	/* The direct map fills too much of a 32-bit word for the compare alone. */
	return virt_addr_valid(*next) && kpool_slab_page(*next, &page) &&
	       kpool_slab_cache(page) == kpool_slab.caches[index];
}

#endif /* KPOOL_SERVE_LIST_H */
