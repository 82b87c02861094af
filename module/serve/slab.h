/* SPDX-License-Identifier: GPL-2.0-only */
/* The kmalloc caches that are served, and how to find the one of a request or of an object. */
#ifndef KPOOL_SERVE_SLAB_H
#define KPOOL_SERVE_SLAB_H

#include "types.h"

/* These checkers must see every allocation and free. */
#define KPOOL_SLAB_CHECKED (__KPOOL_SHADOWED || IS_ENABLED(CONFIG_KCSAN) ||			\
			    IS_ENABLED(CONFIG_DEBUG_KMEMLEAK) || IS_ENABLED(CONFIG_FAILSLAB) ||	\
			    IS_ENABLED(CONFIG_DEBUG_OBJECTS_FREE))

/* A page's flags must have room for its node, as they do on every 64-bit kernel. */
#define KPOOL_CAN_SERVE \
	(IS_ENABLED(CONFIG_SLUB) && !KPOOL_SLAB_CHECKED && NODES_WIDTH == NODES_SHIFT)

/* A hardened kernel has several copies of each cache, and picks one for each call site. */
#if defined(CONFIG_KMALLOC_PARTITION_CACHES)
#define KPOOL_SLAB_COPIES	(KMALLOC_PARTITION_CACHES_NR + 1)
#elif defined(CONFIG_RANDOM_KMALLOC_CACHES)
#define KPOOL_SLAB_COPIES	(RANDOM_KMALLOC_CACHES_NR + 1)
#else
#define KPOOL_SLAB_COPIES	1
#endif

#define KPOOL_SLAB_SIZES	(KMALLOC_SHIFT_HIGH + 1)
#define KPOOL_SLAB_CACHES	(KPOOL_SLAB_COPIES * KPOOL_SLAB_SIZES)
/* Enough slots that about one multiplier in a few hundred gives each cache its own. */
#define KPOOL_SLAB_HASH_BITS	(KPOOL_SLAB_COPIES > 1 ? 12 : 6)

/*
 * A cache is known by its index in kmalloc_caches. Index 0 has no cache. This is filled in
 * for the first served module, and is constant from then until kpool stops.
 */
struct kpool_slab_table {
	unsigned long multiplier;	/* of the hash */
	unsigned int cache_word;	/* the word of a slab's first page that has its cache */
	u16 by_hash[1 << KPOOL_SLAB_HASH_BITS];
	u8 by_size[KMALLOC_MAX_CACHE_SIZE / 8];		/* within one copy */
	/* These are zero for a cache that is not served, but caches[0] is not NULL. */
	struct kmem_cache *caches[KPOOL_SLAB_CACHES];
	struct kpool_served_list __percpu *lists[KPOOL_SLAB_CACHES];
	unsigned int sizes[KPOOL_SLAB_CACHES];
};

extern struct kpool_slab_table kpool_slab;

void kpool_slab_find_caches(void);
void kpool_slab_forget_caches(void);

static __always_inline unsigned int kpool_slab_hash(const struct kmem_cache *cache)
{
	unsigned long product = (unsigned long)cache * kpool_slab.multiplier;

	return product >> (BITS_PER_LONG - KPOOL_SLAB_HASH_BITS);
}

/* These two set @index, and return whether that cache is served. */
static __always_inline bool kpool_slab_by_cache(const struct kmem_cache *cache, size_t *index)
{
	*index = kpool_slab.by_hash[kpool_slab_hash(cache)];
	return likely(kpool_slab.caches[*index] == cache);
}

static __always_inline bool kpool_slab_by_size(size_t size, unsigned int copy, size_t *index)
{
	if (unlikely(size - 1 >= KMALLOC_MAX_CACHE_SIZE))
		return false;
	*index = copy * KPOOL_SLAB_SIZES + kpool_slab.by_size[(size - 1) / 8];
	return likely(kpool_slab.lists[*index]);
}

/* &struct slab is private, but it overlays the &struct page of the slab's first page. */
static __always_inline const unsigned long *kpool_slab_words(const struct page *page)
{
	return (const unsigned long *)page;
}

/* Set @page to the first page of the memory that has @p. False for NULL, and for vmalloc's. */
static __always_inline bool kpool_slab_page(const void *p, struct page **page)
{
	unsigned long offset = (unsigned long)p - __kpool_mem.base;

	/* The span only grows, and memory beyond it is merely not served. */
	if (unlikely(offset >= data_race(__kpool_mem.span)))
		return false;
	*page = compound_head(kpool_virt_to_page(p, offset));
	return true;
}

/* If @page is a large kmalloc()'s, the page allocator has left something that is no cache here. */
static __always_inline struct kmem_cache *kpool_slab_cache(const struct page *page)
{
	return (struct kmem_cache *)kpool_slab_words(page)[kpool_slab.cache_word];
}

/*
 * What tells a slab whose objects may be kept from one whose objects may not: its node, whether
 * it came from the reserve for callers who free memory, and its cgroups or profiling tags.
 */
static __always_inline unsigned long kpool_slab_traits(const struct page *page)
{
	const size_t accounting = DIV_ROUND_UP(offsetofend(struct page, _refcount), sizeof(long));
	const unsigned long *words = kpool_slab_words(page);
	unsigned long traits = words[0] & (NODES_MASK << NODES_PGSHIFT | BIT(PG_active));

	if (IS_ENABLED(CONFIG_MEMCG) || IS_ENABLED(CONFIG_SLAB_OBJ_EXT))
		traits |= words[accounting];
	return traits;
}

/* Those of an ordinary slab on @node. */
static inline unsigned long kpool_slab_plain_traits(int node)
{
	return (node & NODES_MASK) << NODES_PGSHIFT;
}

#endif /* KPOOL_SERVE_SLAB_H */
