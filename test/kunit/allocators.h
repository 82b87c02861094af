/* SPDX-License-Identifier: GPL-2.0-only */
/* kmalloc's family and kpool's behind one table, so that the same code runs against both. */
#ifndef KPOOL_TEST_ALLOCATORS_H
#define KPOOL_TEST_ALLOCATORS_H

#include "objects.h"

/* The start of an object that is freed by RCU. */
struct rcu_object {
	u64 key;
	struct rcu_head rcu;
};

/* One row. Each call means what its namesake in kpool does; kmalloc's row ignores @pool. */
struct allocator {
	const char *name;
	bool pooled;	/* it has a pool, and keeps kpool's promises as well as kmalloc's */
	bool debug;	/* that pool is a debug pool */

	void *(*alloc)(struct kpool *pool, size_t size, gfp_t gfp);
	void *(*zalloc)(struct kpool *pool, size_t size, gfp_t gfp);
	void *(*calloc)(struct kpool *pool, size_t n, size_t size, gfp_t gfp);
	void *(*alloc_array)(struct kpool *pool, size_t n, size_t size, gfp_t gfp);
	void *(*alloc_node)(struct kpool *pool, size_t size, gfp_t gfp, int node);
	void *(*realloc)(struct kpool *pool, void *p, size_t size, gfp_t gfp);
	bool (*alloc_bulk)(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out);
	void *(*memdup)(struct kpool *pool, const void *src, size_t size, gfp_t gfp);
	char *(*strdup)(struct kpool *pool, const char *s, gfp_t gfp);
	char *(*strndup)(struct kpool *pool, const char *s, size_t max, gfp_t gfp);

	__printf(3, 4) char *(*asprintf)(struct kpool *pool, gfp_t gfp, const char *fmt, ...);
	void *(*memdup_user)(struct kpool *pool, const void __user *src, size_t size);
	size_t (*size_roundup)(struct kpool *pool, size_t size);

	void (*free)(const void *p);
	void (*free_sized)(struct kpool *pool, const void *p, size_t size);
	void (*free_bulk)(size_t n, void **objects);
	void (*free_sensitive)(const void *p);
	void (*free_rcu)(struct rcu_object *object);
	void (*free_any)(const void *p);

	/* Returns NULL on failure. */
	void *(*cache_create)(struct kpool *pool, size_t size,
			      const struct kpool_cache_options *options);
	void *(*cache_alloc)(void *cache, gfp_t gfp);
	void *(*cache_zalloc)(void *cache, gfp_t gfp);
	void (*cache_free)(void *cache, void *p);
	/* These two are NULL where the pool's own shrink and destroy do it. */
	void (*cache_shrink)(void *cache);
	void (*cache_destroy)(void *cache);
};

/* served_calls.c, which is compiled as KPOOL_SERVE compiles a module */
extern const struct allocator served_allocator;
void served_kvfree_sensitive(void *p, size_t size);
void served_kfree_rcu_mightsleep(void *p);

/* Indices of cache_kinds[]. */
enum cache_kind { PLAIN_CACHE, CTOR_CACHE, TYPESAFE_CACHE };

#define HEAP_CACHES	24

/* An allocator in use by a case. */
struct heap {
	const struct allocator *ops;
	struct kpool *pool;	/* NULL unless @ops is pooled */
	struct {
		void *cache;
		size_t size;
		enum cache_kind kind;
	} caches[HEAP_CACHES];
	unsigned int nr_caches;
	struct heap *next;	/* in the list of open heaps */
};

/* Expect @ok, with a message that names the allocator. */
#define EXPECT(test, heap, ok, fmt, ...) \
	KUNIT_EXPECT_TRUE_MSG(test, ok, "%s: " fmt, (heap)->ops->name, ##__VA_ARGS__)

/* Call @check with a new heap of each allocator, kmalloc first. */
void for_all_heaps(struct kunit *test, void (*check)(struct kunit *test, struct heap *heap));

/* One more heap, which lasts until @check returns. */
struct heap *open_heap(struct kunit *test, const struct allocator *ops);
/* Close all heaps, whose pools must be empty and have no errors. The suite's exit must call it. */
void close_heaps(struct kunit *test);

/* The cache of this size and kind, which is made on first use and goes with @heap. */
void *heap_cache(struct kunit *test, struct heap *heap, size_t size, enum cache_kind kind);

/* Give back all that is cached, so that the next calls take their slow paths. */
void heap_shrink(struct heap *heap);

#endif /* KPOOL_TEST_ALLOCATORS_H */
