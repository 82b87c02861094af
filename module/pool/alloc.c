// SPDX-License-Identifier: GPL-2.0-only
/* Allocating: pop this CPU's list for the class or typed cache, or leave it to route.c. */
#include "cache/idle.h"
#include "cache/typed.h"
#include "pool/alloc.h"

/* For what no class serves: this CPU may have an idle block of the size. */
noinline void *kpool_alloc_large(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	size_t bytes = PAGE_ALIGN(size);
	void *object;

	if (unlikely(size <= PAGE_SIZE || size > KPOOL_IDLE_PCP_MAX || !pool->head.max_small ||
		     (gfp & __KPOOL_UNCACHED_GFP)))
		return kpool_alloc_slow(pool, size, gfp, caller);

	object = kpool_idle_pop(pool, bytes, pool, KPOOL_BLOCK_OBJECT, true);
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller);
	return kpool_large_post_alloc(object, size, bytes, want_init_on_alloc(gfp));
}

/* The fast path again, for when the object must be cleared, or the flags are otherwise odd. */
noinline void *kpool_alloc_cleared(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	void *object;

	if (unlikely(!kpool_class_serves(pool, size, gfp)))
		return kpool_alloc_large(pool, size, gfp, caller);

	object = __kpool_pcp_pop(__kpool_class_pcp(&pool->head, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller);
	return kpool_class_post_alloc(object, size, true);
}

void *(kpool_alloc)(struct kpool *pool, size_t size, gfp_t gfp)
{
	return kpool_alloc_inline(pool, size, gfp, 0);
}
EXPORT_SYMBOL_GPL(kpool_alloc);

/* kpool_alloc(), in the name of @caller. */
void *kpool_alloc_for(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	return kpool_alloc_inline(pool, size, gfp, caller);
}

void *kpool_alloc_node(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, _RET_IP_);

	if (node != NUMA_NO_NODE && (node < 0 || node >= nr_node_ids || !node_possible(node))) {
		kpool_misuse(pool, "there is no node %d", node);
		kpool_count_failure(pool, &req, true);
		return NULL;
	}
	/* This CPU's lists serve its own node, and stand in for one that has no memory. */
	if (node == NUMA_NO_NODE || (!(gfp & __GFP_THISNODE) &&
				     (node == kpool_local_node() || !node_state(node, N_MEMORY))))
		return kpool_alloc_for(pool, size, gfp, _RET_IP_);

	kpool_might_alloc(gfp);
	req.node = node;
	if (!kpool_check_request(pool, &req))
		return NULL;
	if (!node_state(node, N_MEMORY) && size) {
		kpool_count_failure(pool, &req, false);
		return NULL;
	}
	return size ? kpool_get_object(pool, &req) : ZERO_SIZE_PTR;
}
EXPORT_SYMBOL_GPL(kpool_alloc_node);

static noinline void *cache_alloc_slow(struct kpool_cache *cache, gfp_t gfp, unsigned long caller)
{
	struct kpool_request req = kpool_request(cache->size, cache->align, gfp, caller);
	struct kpool *pool = cache->pool;

	req.cache = cache;
	if (cache->destroyed)
		kpool_misuse(pool, "allocation from cache %s, which is destroyed", cache->name);
	else if (cache->ctor && (gfp & __GFP_ZERO))
		kpool_misuse(pool, "__GFP_ZERO would undo the constructor of cache %s",
			     cache->name);
	else
		return kpool_check_request(pool, &req) ? kpool_get_object(pool, &req) : NULL;
	kpool_count_failure(pool, &req, true);
	return NULL;
}

static __always_inline void *cache_alloc(struct kpool_cache *cache, gfp_t gfp)
{
	void *entry;

	kpool_might_alloc(gfp);
	entry = unlikely(gfp & cache->slow_gfp) ? NULL : __kpool_pcp_pop(cache->head.pcp);
	if (unlikely(!entry))
		return cache_alloc_slow(cache, gfp, _RET_IP_);
	return kpool_typed_post_alloc(cache, entry, gfp);
}

void *(kpool_cache_alloc)(struct kpool_cache *cache, gfp_t gfp)
{
	return cache_alloc(cache, gfp);
}
EXPORT_SYMBOL_GPL(kpool_cache_alloc);

void *kpool_cache_zalloc(struct kpool_cache *cache, gfp_t gfp)
{
	return cache_alloc(cache, gfp | __GFP_ZERO);
}
EXPORT_SYMBOL_GPL(kpool_cache_zalloc);

void *__kpool_bounded(void *object, size_t size)
{
	return object;
}
EXPORT_SYMBOL_GPL(__kpool_bounded);
