// SPDX-License-Identifier: GPL-2.0-only
/* The calls that allocate one object: pop this CPU's list for it, or leave it to route.c. */
#include <linux/uaccess.h>

#include "cache/idle.h"
#include "cache/cache.h"
#include "pool/pool.h"
#include "pool/route.h"

/* For all that no class serves, even size 0. This CPU may have an idle block of the size. */
static noinline void *alloc_large(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	size_t bytes = PAGE_ALIGN(size);
	void *object;

	if (unlikely(size <= PAGE_SIZE || size > KPOOL_IDLE_PCP_MAX || !pool->head.max_small ||
		     (gfp & pool->head.uncached_gfp)))
		return kpool_alloc_slow(pool, size, gfp, caller);

	object = kpool_idle_pop(pool, bytes, pool, KPOOL_BLOCK_OBJECT);
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller);
	return kpool_large_post_alloc(object, size, bytes, want_init_on_alloc(gfp));
}

/*
 * @caller is 0 for the caller of the function that this is inlined into. A @plain
 * request is known to need no clearing, and to have no flag that a class cannot meet.
 */
static __always_inline void *alloc(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller,
				   bool plain)
{
	void *object;

	kpool_might_alloc(gfp);
	if (unlikely(!kpool_class_serves(pool, size, plain ? 0 : gfp)))
		return alloc_large(pool, size, gfp, caller ?: _RET_IP_);

	object = __kpool_pcp_pop(__kpool_class_pcp(&pool->head, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller ?: _RET_IP_);
	return kpool_class_post_alloc(object, size, !plain && want_init_on_alloc(gfp));
}

/* kpool_alloc(), in the name of @caller. */
static noinline void *alloc_for(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	return alloc(pool, size, gfp, caller, false);
}

void *(kpool_alloc)(struct kpool *pool, size_t size, gfp_t gfp)
{
	if (want_init_on_alloc(0) || unlikely(gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return alloc_for(pool, size, gfp, _RET_IP_);
	return alloc(pool, size, gfp, 0, true);
}
EXPORT_SYMBOL_GPL(kpool_alloc);

void *kpool_alloc_node(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, _RET_IP_);

	if (node != NUMA_NO_NODE && (node < 0 || node >= nr_node_ids || !node_possible(node))) {
		kpool_misuse(pool, "there is no node %d", node);
		kpool_count_failure(pool, &req);
		return NULL;
	}
	/* This CPU's lists serve its own node, and stand in for one that has no memory. */
	if (node == NUMA_NO_NODE || (!(gfp & __GFP_THISNODE) &&
				     (node == kpool_local_node() || !node_state(node, N_MEMORY))))
		return alloc_for(pool, size, gfp, _RET_IP_);

	kpool_might_alloc(gfp);
	req.node = node;
	if (!kpool_check_request(pool, &req))
		return NULL;
	if (!size)
		return ZERO_SIZE_PTR;
	req.impossible = !node_state(node, N_MEMORY);
	/* An impossible request gets no retry: that call only counts and logs the failure. */
	return !req.impossible || kpool_retry(pool, &req) ? kpool_get_object(pool, &req) : NULL;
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
	kpool_count_failure(pool, &req);
	return NULL;
}

void *(kpool_cache_alloc)(struct kpool_cache *cache, gfp_t gfp)
{
	void *entry;

	kpool_might_alloc(gfp);
	entry = unlikely(gfp & cache->slow_gfp) ? NULL : __kpool_pcp_pop(cache->head.pcp);
	if (unlikely(!entry))
		return cache_alloc_slow(cache, gfp, _RET_IP_);
	return kpool_typed_post_alloc(cache, entry, gfp);
}
EXPORT_SYMBOL_GPL(kpool_cache_alloc);

void *__kpool_bounded(void *object, size_t size)
{
	return object;
}
EXPORT_SYMBOL_GPL(__kpool_bounded);

void *kpool_memdup(struct kpool *pool, const void *src, size_t size, gfp_t gfp)
{
	void *copy = alloc_for(pool, size, gfp, _RET_IP_);

	return ZERO_OR_NULL_PTR(copy) ? copy : memcpy(copy, src, size);
}
EXPORT_SYMBOL_GPL(kpool_memdup);

char *kpool_strndup(struct kpool *pool, const char *s, size_t max, gfp_t gfp)
{
	size_t length = s ? strnlen(s, max) : 0;
	char *copy = s ? alloc_for(pool, length + 1, gfp, _RET_IP_) : NULL;

	if (copy) {
		memcpy(copy, s, length);
		copy[length] = '\0';
	}
	return copy;
}
EXPORT_SYMBOL_GPL(kpool_strndup);

static __printf(4, 0) char *format(struct kpool *pool, gfp_t gfp, unsigned long caller,
				   const char *fmt, va_list args)
{
	va_list again;
	size_t size;
	char *s;

	va_copy(again, args);
	size = (size_t)vsnprintf(NULL, 0, fmt, again) + 1;
	va_end(again);

	s = alloc_for(pool, size, gfp, caller);
	if (s)
		vsnprintf(s, size, fmt, args);
	return s;
}

char *kpool_vasprintf(struct kpool *pool, gfp_t gfp, const char *fmt, va_list args)
{
	return format(pool, gfp, _RET_IP_, fmt, args);
}
EXPORT_SYMBOL_GPL(kpool_vasprintf);

char *kpool_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = format(pool, gfp, _RET_IP_, fmt, args);
	va_end(args);
	return s;
}
EXPORT_SYMBOL_GPL(kpool_asprintf);

void *kpool_memdup_user(struct kpool *pool, const void __user *src, size_t size)
{
	/* A user chose the size, so a failure is no news for the log. */
	const gfp_t gfp = GFP_USER | __GFP_NOWARN;
	void *copy;

	/* Callers of memdup_user() rely on this bound, and often check none of their own. */
	if (size > KMALLOC_MAX_SIZE) {
		kpool_account_fail(&pool->account, size, gfp, _RET_IP_);
		return ERR_PTR(-ENOMEM);
	}
	copy = alloc_for(pool, size, gfp, _RET_IP_);
	if (!copy)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(copy, src, size)) {
		kpool_free_slow(copy, _RET_IP_);
		return ERR_PTR(-EFAULT);
	}
	return copy;
}
EXPORT_SYMBOL_GPL(kpool_memdup_user);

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
