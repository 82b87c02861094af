// SPDX-License-Identifier: GPL-2.0-only
/* What the suites for typed caches share. */
#include "caches.h"

static atomic_t marks;

const struct kpool_cache_options cache_kinds[NR_CACHE_KINDS] = {
	{},
	{ .ctor = mark },
	{ .flags = KPOOL_TYPESAFE_BY_RCU },
	{ .flags = KPOOL_TYPESAFE_BY_RCU, .ctor = mark },
};

struct kpool_cache *new_cache(struct kunit *test, struct kpool *pool, size_t size,
			      const struct kpool_cache_options *options)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "thing", size, options);

	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, cache, "%zu bytes", size);
	return cache;
}

void mark(void *object)
{
	fill(object, MARK_SIZE, MARK_SEED);
	atomic_inc(&marks);
}

unsigned int marks_made(void)
{
	return atomic_read(&marks);
}

void *must_take(struct kunit *test, struct kpool_cache *cache, gfp_t gfp)
{
	void *p = kpool_cache_alloc(cache, gfp);

	KUNIT_ASSERT_NOT_NULL(test, p);
	return p;
}

void **must_take_many(struct kunit *test, struct kpool_cache *cache, size_t n)
{
	void **objects = scratch(test, n * sizeof(*objects));
	size_t i;

	/* The flags are a constant here and not in must_take(), so only this may be inline. */
	for (i = 0; i < n; i++) {
		objects[i] = kpool_cache_alloc(cache, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, objects[i]);
	}
	return objects;
}

void free_by(unsigned int way, struct kpool_cache *cache, void *p)
{
	switch (way % NR_WAYS) {
	case 0:
	case 1:
		kpool_cache_free(cache, p);
		break;
	case 2:
		kpool_free(p);
		break;
	default:
		kpool_free_bulk(1, &p);
	}
}
