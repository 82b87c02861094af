// SPDX-License-Identifier: GPL-2.0-only
/* What a typed cache has that a size class lacks: an exact size, a constructor, type safety. */
#include "block/defer.h"
#include "cache/typed.h"

/* Make a cache with an empty name. The arguments are valid. */
struct kpool_cache *kpool_typed_new(struct kpool *pool, size_t size,
				    const struct kpool_cache_options *options)
{
	size_t align = max_t(size_t, 8, options->align ?: kpool_align_of(size | KPOOL_MAX_ALIGN));
	bool typesafe = options->flags & KPOOL_TYPESAFE_BY_RCU;
	size_t entry_offset = options->ctor || typesafe ? ALIGN(size, 8) : 0;
	size_t stride = ALIGN(max(size, entry_offset + sizeof(long)), align);
	struct __kpool_pcp __percpu *pcp = alloc_percpu(struct __kpool_pcp);
	char *name = kzalloc(KPOOL_NAME_SIZE, GFP_KERNEL);
	struct kpool_cache *cache;

	cache = pcp && name ? kpool_cache_new(pool, stride, entry_offset, pcp) : NULL;
	if (!cache) {
		kfree(name);
		free_percpu(pcp);
		return NULL;
	}
	cache->rounded = ALIGN(size, 8);
	cache->name = name;
	cache->size = size;
	cache->align = align;
	cache->typesafe = typesafe;
	cache->ctor = options->ctor;
	cache->slow_gfp = __KPOOL_UNCACHED_GFP | (options->ctor ? __GFP_ZERO : 0);
	return cache;
}

void *__kpool_cache_clear(const struct kpool_cache *cache, void *object)
{
	size_t size = cache->rounded;

	return kpool_clear_inline(object, size, size) ? object : memset(object, 0, size);
}
EXPORT_SYMBOL_GPL(__kpool_cache_clear);

static void free_large_rcu(struct kpool_deferred *deferred)
{
	struct kpool_typed_tail tail = *container_of(deferred, struct kpool_typed_tail, deferred);
	struct kpool_block_info info;

	rcu_read_lock();
	if (kpool_lookup(tail.object, &info) == KPOOL_ADDRESS_LARGE)
		kpool_raw_free(tail.pool, tail.object, &info);
	else
		kpool_misuse(tail.pool, "freed object %p has lost its header to an underrun",
			     tail.object);
	kpool_defer_done(tail.pool, tail.held);
	rcu_read_unlock();
}

/* Free the block that a typed @object has to itself. */
void kpool_typed_free_large(void *object)
{
	struct kpool_typed_tail *tail;
	struct kpool_block_info info;
	struct kpool_cache *cache;

	/* Looked up again, so that the caller can keep its own answer in registers. */
	if (kpool_lookup(object, &info) != KPOOL_ADDRESS_LARGE)
		return;
	cache = info.owner;
	tail = kpool_typed_tail(cache, object);

	/* This object may be all that keeps a destroyed cache, or its pool, alive. */
	rcu_read_lock();
	if (cache->typesafe) {
		kpool_unpoison(tail, sizeof(*tail));
		tail->object = object;
		tail->pool = cache->pool;
		tail->held = info.held;
		kpool_defer_block(cache->pool, info.held, &tail->deferred, free_large_rcu);
	} else {
		kpool_raw_free(cache->pool, object, &info);
	}
	atomic_long_dec(&cache->nr_large);
	rcu_read_unlock();
}
