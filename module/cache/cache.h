/* SPDX-License-Identifier: GPL-2.0-only */
/* A cache as a whole, and what a typed one adds: an exact size, a constructor, type safety. */
#ifndef KPOOL_CACHE_CACHE_H
#define KPOOL_CACHE_CACHE_H

#include "block/raw.h"
#include "cache/class.h"

struct kpool_cache_stats {
	unsigned long blocks;
	unsigned long live;
	unsigned long free;
	unsigned long large;	/* live objects with a block of their own, in none of the above */
	long bytes;		/* that are live; a raw cache gives its idle ones, negated */
};

/* Within rcu_read_lock(). Typed caches come first, and one may come twice. */
#define kpool_for_each_active_cache(cache, pool) \
	hlist_for_each_entry_rcu(cache, &(pool)->active_caches, active_node)

struct kpool_cache *kpool_cache_new(struct kpool *pool, unsigned int stride, size_t entry_offset,
				    struct __kpool_pcp __percpu *pcp);
void kpool_cache_delete(struct kpool_cache *cache);
void kpool_cache_get_stats(struct kpool_cache *cache, struct kpool_cache_stats *stats);
size_t kpool_live_bytes(struct kpool *pool);
void __kpool_cache_activate(struct kpool_cache *cache);
bool kpool_cache_deactivate(struct kpool_cache *cache);

/* A list of @cache has just been opened, or one of its blocks has emptied. */
static inline void kpool_cache_activate(struct kpool_cache *cache)
{
	/* kpool_cache_deactivate() and the timer see that change, or this CPU sees their flags. */
	smp_mb();
	if (!READ_ONCE(cache->active))
		__kpool_cache_activate(cache);
}

/* Follows a type-safe object that has a block of its own, to free the block later. */
struct kpool_typed_tail {
	struct kpool_deferred deferred;
	void *object;	/* NULL while it is live */
	struct kpool *pool;
	size_t held;
};

struct kpool_cache *kpool_typed_new(struct kpool *pool, size_t size,
				    const struct kpool_cache_options *options);
void kpool_typed_free_large(void *object, struct kpool_block_info info);

static inline struct kpool_typed_tail *kpool_typed_tail(const struct kpool_cache *cache,
							const void *object)
{
	return (void *)object + cache->head.entry_offset;
}

/* Whether the large @object of @cache has been freed, and waits for its grace period. */
static inline bool kpool_typed_deferred(const struct kpool_cache *cache, const void *object)
{
	return cache && cache->typesafe &&
	       __kpool_read_nocheck(&kpool_typed_tail(cache, object)->object);
}

/* Make the free object whose entry is @entry ready for a caller. Returns the object. */
static __always_inline void *kpool_typed_post_alloc(const struct kpool_cache *cache, void *entry,
						    gfp_t gfp)
{
	void *object = entry - cache->head.entry_offset;

	__kpool_write_nocheck(entry, 0);	/* the link would give the secret away */
	if ((gfp & __GFP_ZERO) || (want_init_on_alloc(0) && !cache->head.entry_offset)) {
		kpool_unpoison(object, cache->rounded);
		object = __kpool_cache_clear(cache, object);
	} else if (!cache->head.entry_offset) {
		kpool_mark_uninit(object, cache->size);
	}
	/* An RCU reader may be looking at a type-safe object, so none of it is poisoned here. */
	kpool_unpoison(object, cache->size);
	kpool_poison(object + cache->rounded, cache->stride - cache->rounded, KPOOL_POISON_REDZONE);
	return object;
}

#define KPOOL_FAULT_WIPE	"sensitive free of an object that must keep its bytes"

/*
 * What is wrong with freeing an object of the typed cache @actual, or of none if
 * that is NULL, by a call that named @pool or @named. NULL if nothing is.
 */
static inline const char *kpool_typed_free_fault(const struct kpool_cache *actual,
						 const struct kpool *pool,
						 const struct kpool_cache *named)
{
	if (unlikely(named && named != actual))
		return "freed to the wrong cache";
	return unlikely(pool && actual) ? "sized free of a cache's object" : NULL;
}

#endif /* KPOOL_CACHE_CACHE_H */
