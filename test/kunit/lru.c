// SPDX-License-Identifier: GPL-2.0-only
/* A consumer's cache of entries, whose handler evicts the oldest one at each call. */
#include "lru.h"

static bool evict_oldest(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct lru *lru = container_of(handler, struct lru, handler);
	struct lru_entry *entry = lru->oldest;

	lru->calls++;
	lru->gfp = gfp;
	if (!entry)
		return false;
	if (lru->calls % lru->period || lru->evictions == lru->quota)
		return true;

	lru->oldest = entry->newer;
	lru->evictions++;
	if (lru->by_rcu)
		kpool_free_rcu(entry, rcu);
	else
		kpool_free(entry);
	return true;
}

struct lru *new_lru(struct kunit *test, struct kpool *pool, size_t size, size_t n)
{
	struct lru *lru = scratch(test, sizeof(*lru));
	struct lru_entry **end = &lru->oldest;

	for (; n && (*end = kpool_alloc(pool, size, GFP_KERNEL)); n--)
		end = &(*end)->newer;
	*end = NULL;
	KUNIT_ASSERT_NOT_NULL(test, lru->oldest);

	lru->pool = pool;
	lru->period = 1;
	lru->quota = UINT_MAX;
	lru->handler.reclaim = evict_oldest;
	kpool_set_oom_handler(pool, &lru->handler);
	return lru;
}

struct lru *new_full_lru(struct kunit *test, size_t size)
{
	return new_lru(test, NEW_POOL(test, .limit = LRU_LIMIT), size, SIZE_MAX);
}

void lru_empty(struct lru *lru)
{
	struct lru_entry *entry;

	kpool_set_oom_handler(lru->pool, NULL);
	while ((entry = lru->oldest)) {
		lru->oldest = entry->newer;
		kpool_free(entry);
	}
}

bool lru_serves(struct lru *lru, size_t size, gfp_t gfp)
{
	void *p = kpool_alloc(lru->pool, size, gfp | __GFP_NOWARN);
	bool served = p;

	kpool_free(p);
	return served;
}
