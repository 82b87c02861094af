/* SPDX-License-Identifier: GPL-2.0-only */
/* What a typed cache has that a size class lacks: an exact size, a constructor, type safety. */
#ifndef KPOOL_CACHE_TYPED_H
#define KPOOL_CACHE_TYPED_H

#include "block/lookup.h"
#include "cache/cache.h"
#include "cache/clear.h"

/* Follows a type-safe object that has a block of its own, to free the block later. */
struct kpool_typed_tail {
	struct kpool_deferred deferred;
	void *object;	/* NULL while it is live */
	struct kpool *pool;
	size_t held;
};

struct kpool_cache *kpool_typed_new(struct kpool *pool, size_t size,
				    const struct kpool_cache_options *options);
void kpool_typed_free_large(void *object);

/* The typed cache of a large or guarded object, or NULL if it has none. */
static inline struct kpool_cache *kpool_large_cache(const struct kpool_block_info *info)
{
	return unlikely(info->flags & KPOOL_BLOCK_TYPED) ? __kpool_not_null(info->owner) : NULL;
}

static inline struct kpool *kpool_large_pool(const struct kpool_block_info *info)
{
	return kpool_large_cache(info) ? kpool_large_cache(info)->pool : info->owner;
}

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

/* The bytes that an object of @cache needs in a block of its own. */
static inline size_t kpool_typed_large_size(const struct kpool_cache *cache)
{
	return cache->typesafe ? cache->head.entry_offset + sizeof(struct kpool_typed_tail) :
				 cache->size;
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

#endif /* KPOOL_CACHE_TYPED_H */
