/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Typed caches: objects of one exact size and alignment, in blocks that no other
 * cache shares. They count in their pool's figures, limit and out-of-memory
 * handling. kpool_free() and kpool_free_bulk() take them too. kpool_realloc() is
 * misuse. So is kpool_free_sized(), but as with a wrong size, only a debug pool
 * is sure to notice, and the result is otherwise undefined.
 */
#ifndef _KPOOL_CACHE_H
#define _KPOOL_CACHE_H

#include <kpool/pool.h>
#include <linux/mempool.h>

struct kpool_cache;

/*
 * In &kpool_cache_options.flags: as SLAB_TYPESAFE_BY_RCU. A freed object may be
 * reused at once, but only by this cache, and a free leaves its bytes alone. So
 * a reader within rcu_read_lock() may still look at it, and must then check that
 * it is the object that it wanted. Blocks go back to the kernel a grace period
 * late, and stay charged until then.
 */
#define KPOOL_TYPESAFE_BY_RCU	BIT(0)

/**
 * struct kpool_cache_options - how to set a cache up
 * @align: a power of two up to %PAGE_SIZE; 0 means what kpool_alloc() gives the
 *	size, but at most %KPOOL_MAX_ALIGN
 * @flags: 0 or %KPOOL_TYPESAFE_BY_RCU
 * @ctor: NULL, or a constructor, as for kmem_cache_create(). It runs when memory
 *	first becomes an object, in the context of some allocation from the cache,
 *	and a free leaves every byte of the object alone. An object with a block
 *	of its own, as in a debug pool or when its caller is billed, is
 *	constructed at each allocation.
 * @nolock_stock: how many objects to keep ready on each possible CPU for
 *	kpool_cache_alloc_nolock(), from 0 to 65536. They count as live in the pool,
 *	so no shrink takes them. A worker refills the stock with %GFP_NOWAIT, so @ctor
 *	and the pool's handler run there too, and at the limit only a handler that
 *	need not sleep can make room.
 *
 * With @ctor or %KPOOL_TYPESAFE_BY_RCU, each object takes 8 bytes more before it
 * is aligned, and init_on_alloc and init_on_free skip the cache.
 */
struct kpool_cache_options {
	size_t align;
	unsigned int flags;
	void (*ctor)(void *object);
	unsigned int nolock_stock;
};

/**
 * kpool_cache_create() - make a cache of objects of one type
 * @pool: the pool that it belongs to
 * @name: as for kpool_create(). A name in use in @pool gets a suffix.
 * @size: of an object, from 1 to 131072 bytes, whatever the pool's max_small
 * @options: NULL for the defaults
 *
 * Context: Process context. May sleep.
 * Return: The cache, or ERR_PTR(-EINVAL) or ERR_PTR(-ENOMEM) with the cause logged.
 * A stock that the limit cannot hold is -ENOMEM.
 */
struct kpool_cache *kpool_cache_create(struct kpool *pool, const char *name, size_t size,
				       const struct kpool_cache_options *options);

/**
 * kpool_cache_destroy() - remove a cache and release its name
 * @cache: the cache, NULL or an ERR_PTR()
 *
 * Objects that are still live are logged. They stay valid, and can be freed. The
 * constructor is never called again. Any other use of @cache is then undefined.
 * kpool_destroy() destroys a pool's caches, so do not call this after it.
 *
 * Context: Process context. It waits for an RCU grace period only if @cache has a
 * stock, is type-safe, or has objects that are live or wait for kpool_free_rcu().
 */
void kpool_cache_destroy(struct kpool_cache *cache);

/**
 * kpool_cache_alloc() - allocate an object from a cache
 * @cache: the cache
 * @gfp: as for kpool_alloc(). %__GFP_ZERO is misuse if @cache has a constructor.
 *
 * Context: As kpool_alloc().
 * Return: The object, or NULL.
 */
void *kpool_cache_alloc(struct kpool_cache *cache, gfp_t gfp);

/**
 * kpool_cache_zalloc() - allocate a zeroed object from a cache
 * @cache: the cache, which must have no constructor
 * @gfp: as for kpool_alloc()
 *
 * Context: As kpool_alloc().
 * Return: The object, or NULL.
 */
static __always_inline void *kpool_cache_zalloc(struct kpool_cache *cache, gfp_t gfp)
{
	return kpool_cache_alloc(cache, gfp | __GFP_ZERO);
}

/**
 * kpool_cache_free() - free an object of a cache
 * @cache: the cache. If @p is not of it, that is misuse, and @p is freed all the same.
 * @p: the object, NULL or %ZERO_SIZE_PTR
 *
 * Context: As kpool_free().
 */
void kpool_cache_free(struct kpool_cache *cache, const void *p);

/**
 * kpool_cache_alloc_nolock() - take an object from this CPU's stock
 * @cache: the cache. If it has no &kpool_cache_options.nolock_stock, that is
 *	misuse, which a worker reports.
 *
 * It takes no lock and enters no allocator. A worker refills the stock: at once
 * when half is gone, and otherwise within about 10 ms. So size the stock for
 * twice what one CPU takes before a worker can run. Any free takes the object.
 *
 * Context: Any, even an NMI, a kprobe, or under a raw spinlock on PREEMPT_RT.
 * Return: The object, or NULL, with a failure counted, if the stock is empty.
 */
void *kpool_cache_alloc_nolock(struct kpool_cache *cache);

/**
 * kpool_cache_free_nolock() - free an object of a cache, with no lock
 * @cache: the cache, as for kpool_cache_alloc_nolock()
 * @p: an object of @cache, however it was allocated; NULL or %ZERO_SIZE_PTR
 *
 * The object goes to this CPU's stock. If that is full, or the object is of
 * another node or has a block of its own, as in a debug pool, a worker frees it.
 *
 * Context: Any, as kpool_cache_alloc_nolock().
 */
void kpool_cache_free_nolock(struct kpool_cache *cache, const void *p);

/**
 * kpool_mempool_create() - make a kernel mempool that draws on a cache
 * @cache: the cache, which must outlive the mempool
 * @min_nr: how many objects to keep in reserve. They count as live in the pool.
 *
 * Use it with mempool_alloc(), mempool_free() and mempool_destroy().
 *
 * Context: Process context. May sleep.
 * Return: The mempool, or NULL.
 */
mempool_t *kpool_mempool_create(struct kpool_cache *cache, int min_nr);

/*
 * The rest is private. An allocation with constant flags goes straight to its per-CPU
 * list. To call the function instead, write (kpool_cache_alloc)(...).
 */

/* The first member of every cache: what inline code reads of it. */
struct __kpool_cache_head {
	struct __kpool_pcp __percpu *pcp;
	/*
	 * From an object to its free-list entry. This is 0, unless a free must
	 * leave the object's bytes alone; then the entry lies just after it.
	 */
	size_t entry_offset;
};

/* Clear @object, of @cache. Returns @object. */
void *__kpool_cache_clear(const struct kpool_cache *cache, void *object);

static __always_inline void *__kpool_cache_alloc_inline(struct kpool_cache *cache, gfp_t gfp)
{
	const struct __kpool_cache_head *head = (const struct __kpool_cache_head *)cache;
	unsigned long *entry;

	if (!__KPOOL_INLINE || !__builtin_constant_p(gfp) ||
	    (gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return kpool_cache_alloc(cache, gfp);

	entry = __kpool_pcp_pop(head->pcp);
	if (unlikely(!entry))
		return kpool_cache_alloc(cache, gfp);

	if (want_init_on_alloc(0) && !head->entry_offset)
		return __kpool_not_null(__kpool_cache_clear(cache, entry));

	/* The link would give the secret away. */
	WRITE_ONCE(*entry, 0);
	return __kpool_not_null((void *)entry - head->entry_offset);
}

#define kpool_cache_alloc(cache, gfp)	__kpool_cache_alloc_inline(cache, gfp)

#endif /* _KPOOL_CACHE_H */
