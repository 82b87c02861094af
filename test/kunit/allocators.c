// SPDX-License-Identifier: GPL-2.0-only
/* kmalloc's family and kpool's behind one table, so that the same code runs against both. */
#include "slab_calls.h"

static void pool_free_rcu(struct rcu_object *object)
{
	kpool_free_rcu(object, rcu);
}

static void *pool_cache_create(struct kpool *pool, size_t size,
			       const struct kpool_cache_options *options)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "thing", size, options);

	return IS_ERR(cache) ? NULL : cache;
}

static void *pool_cache_alloc(void *cache, gfp_t gfp)
{
	return kpool_cache_alloc(cache, gfp);
}

static void *pool_cache_zalloc(void *cache, gfp_t gfp)
{
	return kpool_cache_zalloc(cache, gfp);
}

static void pool_cache_free(void *cache, void *p)
{
	kpool_cache_free(cache, p);
}

#define POOL_CALLS										\
	.alloc = kpool_alloc, .zalloc = kpool_zalloc, .calloc = kpool_calloc,			\
	.alloc_array = kpool_alloc_array, .alloc_node = kpool_alloc_node,			\
	.realloc = kpool_realloc, .alloc_bulk = kpool_alloc_bulk, .memdup = kpool_memdup,	\
	.strdup = kpool_strdup, .strndup = kpool_strndup, .asprintf = kpool_asprintf,		\
	.memdup_user = kpool_memdup_user, .size_roundup = kpool_size_roundup,			\
	.free = kpool_free, .free_sized = kpool_free_sized, .free_bulk = kpool_free_bulk,	\
	.free_sensitive = kpool_free_sensitive, .free_rcu = pool_free_rcu,			\
	.free_any = kpool_free_any,								\
	.cache_create = pool_cache_create, .cache_alloc = pool_cache_alloc,			\
	.cache_zalloc = pool_cache_zalloc, .cache_free = pool_cache_free

static const struct allocator *const allocators[] = {
	&(const struct allocator){ .name = "kmalloc", SLAB_CALLS },
	&served_allocator,
	&(const struct allocator){ .name = "pool", .pooled = true, POOL_CALLS },
	&(const struct allocator){ .name = "debug pool", .pooled = true, .debug = true,
				   POOL_CALLS },
};

/* Cases run one at a time. */
static struct heap *open_heaps;

struct heap *open_heap(struct kunit *test, const struct allocator *ops)
{
	struct kpool_options options = { .flags = ops->debug ? KPOOL_DEBUG : 0 };
	struct heap *heap = scratch(test, sizeof(*heap));

	heap->ops = ops;
	/* Not NEW_POOL(), since a case may need more pools than the fixture keeps. */
	if (ops->pooled) {
		heap->pool = kpool_create("oracle", &options);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, heap->pool);
	}
	heap->next = open_heaps;
	open_heaps = heap;
	return heap;
}

static void close_heap(struct kunit *test, struct heap *heap)
{
	struct kpool_stats stats;

	while (heap->ops->cache_destroy && heap->nr_caches)
		heap->ops->cache_destroy(heap->caches[--heap->nr_caches].cache);
	if (!heap->pool)
		return;
	kpool_shrink(heap->pool);
	kpool_get_stats(heap->pool, &stats);
	kpool_destroy(heap->pool);
	EXPECT(test, heap, !stats.objects && !stats.bytes_held && !stats.errors,
	       "it ends with %llu objects, %llu bytes and %llu errors",
	       stats.objects, stats.bytes_held, stats.errors);
}

void for_all_heaps(struct kunit *test, void (*check)(struct kunit *test, struct heap *heap))
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(allocators); i++) {
		check(test, open_heap(test, allocators[i]));
		close_heaps(test);
	}
}

void close_heaps(struct kunit *test)
{
	for (; open_heaps; open_heaps = open_heaps->next)
		close_heap(test, open_heaps);
}

void *heap_cache(struct kunit *test, struct heap *heap, size_t size, enum cache_kind kind)
{
	unsigned int i;

	for (i = 0; i < heap->nr_caches; i++)
		if (heap->caches[i].size == size && heap->caches[i].kind == kind)
			return heap->caches[i].cache;

	KUNIT_ASSERT_LT(test, i, HEAP_CACHES);
	heap->caches[i].cache = heap->ops->cache_create(heap->pool, size, &cache_kinds[kind]);
	KUNIT_ASSERT_NOT_NULL_MSG(test, heap->caches[i].cache, "%s", heap->ops->name);
	heap->caches[i].size = size;
	heap->caches[i].kind = kind;
	heap->nr_caches++;
	return heap->caches[i].cache;
}

void heap_shrink(struct heap *heap)
{
	unsigned int i;

	if (heap->pool)
		kpool_shrink(heap->pool);
	for (i = 0; heap->ops->cache_shrink && i < heap->nr_caches; i++)
		heap->ops->cache_shrink(heap->caches[i].cache);
}
