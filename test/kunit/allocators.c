// SPDX-License-Identifier: GPL-2.0-only
/* kmalloc's family and kpool's behind one table, so that the same code runs against both. */
#include "allocators.h"

static void *slab_alloc(struct kpool *pool, size_t size, gfp_t gfp)
{
	return kmalloc(size, gfp);
}

static void *slab_zalloc(struct kpool *pool, size_t size, gfp_t gfp)
{
	return kzalloc(size, gfp);
}

static void *slab_calloc(struct kpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return kcalloc(n, size, gfp);
}

static void *slab_alloc_array(struct kpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return kmalloc_array(n, size, gfp);
}

static void *slab_alloc_node(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	return kmalloc_node(size, gfp, node);
}

static void *slab_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
{
	return krealloc(p, size, gfp);
}

/* The kernel's bulk calls need interrupts on. */
static void slab_free_bulk(size_t n, void **objects)
{
	if (n && !irqs_disabled())
		kfree_bulk(n, objects);
	else
		while (n--)
			kfree(objects[n]);
}

/* The kernel allocates in bulk only from a named cache. */
static bool slab_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t i;

	for (i = 0; i < n; i++) {
		out[i] = kmalloc(size, gfp);
		if (!out[i]) {
			slab_free_bulk(i, out);
			return false;
		}
	}
	return true;
}

static void *slab_memdup(struct kpool *pool, const void *src, size_t size, gfp_t gfp)
{
	return kmemdup(src, size, gfp);
}

static char *slab_strdup(struct kpool *pool, const char *s, gfp_t gfp)
{
	return kstrdup(s, gfp);
}

static char *slab_strndup(struct kpool *pool, const char *s, size_t max, gfp_t gfp)
{
	return kstrndup(s, max, gfp);
}

static __printf(3, 4) char *slab_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = kvasprintf(gfp, fmt, args);
	va_end(args);
	return s;
}

static void *slab_memdup_user(struct kpool *pool, const void __user *src, size_t size)
{
	return memdup_user(src, size);
}

static size_t slab_size_roundup(struct kpool *pool, size_t size)
{
	return __is_defined(__KPOOL_HAS_KMALLOC_SIZE_ROUNDUP) ? kmalloc_size_roundup(size) : size;
}

static void slab_free_sized(struct kpool *pool, const void *p, size_t size)
{
	kfree(p);
}

static void slab_free_rcu(struct rcu_object *object)
{
	kfree_rcu(object, rcu);
}

static void *slab_cache_create(struct kpool *pool, size_t size,
			       const struct kpool_cache_options *options)
{
	slab_flags_t flags = options->flags & KPOOL_TYPESAFE_BY_RCU ? SLAB_TYPESAFE_BY_RCU : 0;
	static unsigned int serial;
	char name[32];

	snprintf(name, sizeof(name), "kpool_oracle_%u", serial++);
	return kmem_cache_create(name, size, options->align, flags, options->ctor);
}

static void *slab_cache_alloc(void *cache, gfp_t gfp)
{
	return kmem_cache_alloc(cache, gfp);
}

static void *slab_cache_zalloc(void *cache, gfp_t gfp)
{
	return kmem_cache_zalloc(cache, gfp);
}

static void slab_cache_free(void *cache, void *p)
{
	kmem_cache_free(cache, p);
}

static void slab_cache_shrink(void *cache)
{
	kmem_cache_shrink(cache);
}

static void slab_cache_destroy(void *cache)
{
	kmem_cache_destroy(cache);
}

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

#define SLAB_CALLS										\
	.alloc = slab_alloc, .zalloc = slab_zalloc, .calloc = slab_calloc,			\
	.alloc_array = slab_alloc_array, .alloc_node = slab_alloc_node,				\
	.realloc = slab_realloc, .alloc_bulk = slab_alloc_bulk, .memdup = slab_memdup,		\
	.strdup = slab_strdup, .strndup = slab_strndup, .asprintf = slab_asprintf,		\
	.memdup_user = slab_memdup_user, .size_roundup = slab_size_roundup,			\
	.free = kfree, .free_sized = slab_free_sized, .free_bulk = slab_free_bulk,		\
	.free_sensitive = kfree_sensitive, .free_rcu = slab_free_rcu, .free_any = kvfree,	\
	.cache_create = slab_cache_create, .cache_alloc = slab_cache_alloc,			\
	.cache_zalloc = slab_cache_zalloc, .cache_free = slab_cache_free,			\
	.cache_shrink = slab_cache_shrink, .cache_destroy = slab_cache_destroy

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

static const struct allocator allocators[] = {
	{ .name = "kmalloc", SLAB_CALLS },
	{ .name = "pool", .pooled = true, POOL_CALLS },
	{ .name = "debug pool", .pooled = true, .debug = true, POOL_CALLS },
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
	const struct allocator *ops;

	for (ops = allocators; ops < allocators + ARRAY_SIZE(allocators); ops++) {
		check(test, open_heap(test, ops));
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
