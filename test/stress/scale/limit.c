// SPDX-License-Identifier: GPL-2.0-only
/* What an allocation at the limit costs beside typed caches that have nothing to give. */
#include "scale.h"

#define LIMIT		SZ_1M
#define WARM_UP		1000
#define ALLOCATIONS	2000

enum { NEVER_USED, EMPTIED };

/* Each eviction makes room for the next entry. */
static const size_t one_size[] = { 1024 };

/* What is evicted is seldom of the size that is wanted, so its block must be flushed. */
static const size_t many_sizes[] = { 64, 8192, 700, 3000, 20000, 256, 12288 };

static int add_caches(struct kpool *pool, unsigned long count, bool use)
{
	struct kpool_cache *cache;
	unsigned long i;
	char name[32];
	void *object;

	for (i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%lu", i);
		cache = kpool_cache_create(pool, name, 64, NULL);
		if (IS_ERR(cache))
			return PTR_ERR(cache);
		if (!use)
			continue;
		object = kpool_cache_alloc(cache, GFP_KERNEL);
		if (!object)
			return -ENOMEM;
		kpool_cache_free(cache, object);
	}
	return 0;
}

/* Add @count entries of @sizes in turn, and give the instructions for each in @cost. */
static int add_entries(struct lru *lru, const size_t *sizes, unsigned int nr_sizes,
		       unsigned int count, u64 *cost)
{
	unsigned long deadline = deadline_in(1), evictions = lru->evictions;
	struct meter meter = {};
	unsigned int i;
	int err = 0;

	meter_start(&meter);
	for (i = 0; !err && i < count && time_is_after_jiffies(deadline); i++)
		err = lru_add(lru, sizes[i % nr_sizes]);
	meter_stop(&meter);
	*cost = mean(meter.all, i);

	/* Without evictions, these were not allocations at the limit. */
	return err ?: lru->evictions - evictions < i / 2 ? -ENODATA : 0;
}

static int cost_at_limit(struct lru *lru, const size_t *sizes, unsigned int nr_sizes, u64 *cost)
{
	return lru_fill(lru, one_size[0]) ?:
	       add_entries(lru, sizes, nr_sizes, WARM_UP, cost) ?:
	       add_entries(lru, sizes, nr_sizes, ALLOCATIONS, cost);
}

static int measure_limit(unsigned int variant, unsigned long caches)
{
	u64 evicting, flushing;
	struct lru lru;
	int err;

	err = lru_create(&lru, LIMIT);
	if (err)
		return err;
	err = add_caches(lru.pool, caches, variant == EMPTIED) ?:
	      cost_at_limit(&lru, one_size, ARRAY_SIZE(one_size), &evicting) ?:
	      cost_at_limit(&lru, many_sizes, ARRAY_SIZE(many_sizes), &flushing);
	if (!err)
		report("one_size %llu many_sizes %llu", evicting, flushing);
	lru_destroy(&lru);
	return err;
}

const struct subject limit_subject = { "limit", measure_limit, { "never_used", "emptied" } };
