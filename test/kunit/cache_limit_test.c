// SPDX-License-Identifier: GPL-2.0-only
/* A type-safe cache at its pool's limit, where what is freed stays charged for a while. */
#include "caches.h"

#define SIZE	1000
#define LIMIT	(64 * PAGE_SIZE)
#define MOST	(LIMIT / SIZE)
#define STEP	(2 * PAGE_SIZE / SIZE)	/* evictions in one call, enough to empty a block */

/* A pool that one type-safe cache has filled, and a handler that evicts from it. */
struct filled {
	struct kpool_oom_handler handler;
	struct kpool *pool;
	struct kpool_cache *cache;
	void **objects;
	size_t live;
};

static void evict(struct filled *full, size_t n)
{
	while (n-- && full->live)
		kpool_cache_free(full->cache, full->objects[--full->live]);
}

static bool reclaim(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct filled *full = container_of(handler, struct filled, handler);

	evict(full, STEP);
	return full->live;
}

static struct filled *fill_pool(struct kunit *test, unsigned int flags)
{
	struct filled *full = scratch(test, sizeof(*full));

	full->handler.reclaim = reclaim;
	full->pool = NEW_POOL(test, .limit = LIMIT, .flags = flags);
	full->cache = NEW_CACHE(test, full->pool, SIZE, .flags = KPOOL_TYPESAFE_BY_RCU);
	full->objects = scratch(test, (MOST + 1) * sizeof(*full->objects));
	while (full->live <= MOST &&
	       (full->objects[full->live] = kpool_cache_alloc(full->cache, GFP_KERNEL)))
		full->live++;
	KUNIT_ASSERT_GT(test, full->live, MOST / 4);
	return full;
}

static void sleeping_caller_waits_for_the_blocks_that_were_freed(struct kunit *test)
{
	unsigned int flags;

	for (flags = 0; flags <= KPOOL_DEBUG; flags += KPOOL_DEBUG) {
		struct filled *full = fill_pool(test, flags);

		evict(full, SIZE_MAX);
		kpool_free(must_alloc(test, full->pool, LIMIT / 2));
	}
}

static void *ask(struct filled *full, bool typed, gfp_t gfp)
{
	if (typed)
		return kpool_cache_alloc(full->cache, gfp);
	return kpool_alloc(full->pool, PAGE_SIZE, gfp);
}

/* Make one request with the handler on, and expect it to evict little. True if it was served. */
static bool ask_with_handler(struct kunit *test, bool typed, gfp_t gfp)
{
	struct filled *full = fill_pool(test, 0);
	size_t before = full->live;
	void *p;

	kpool_set_oom_handler(full->pool, &full->handler);
	if (gfpflags_allow_blocking(gfp)) {
		p = ask(full, typed, gfp);
	} else {
		/* Such a caller may well be a reader, which no grace period passes. */
		rcu_read_lock();
		p = ask(full, typed, gfp);
		rcu_read_unlock();
	}
	kpool_set_oom_handler(full->pool, NULL);

	KUNIT_EXPECT_LE(test, before - full->live, 2 * STEP);
	kpool_free(p);
	evict(full, SIZE_MAX);
	return p;
}

static void cache_reuses_what_the_handler_has_evicted(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, ask_with_handler(test, true, GFP_KERNEL));
	KUNIT_EXPECT_TRUE(test, ask_with_handler(test, true, GFP_NOWAIT));
}

static void eviction_stops_once_a_grace_period_would_make_room(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, ask_with_handler(test, false, GFP_KERNEL));
	KUNIT_EXPECT_FALSE(test, ask_with_handler(test, false, GFP_NOWAIT));
}

static void double_free_of_a_deferred_block_is_reported_and_ignored(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, SIZE, .flags = KPOOL_TYPESAFE_BY_RCU);
	void *p = must_take(test, cache, GFP_KERNEL_ACCOUNT);

	rcu_read_lock();
	kpool_cache_free(cache, p);
	kpool_cache_free(cache, p);
	rcu_read_unlock();
	expect_misuse(test, pool, "double free");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sleeping_caller_waits_for_the_blocks_that_were_freed),
	KUNIT_CASE(cache_reuses_what_the_handler_has_evicted),
	KUNIT_CASE(eviction_stops_once_a_grace_period_would_make_room),
	KUNIT_CASE(double_free_of_a_deferred_block_is_reported_and_ignored),
	{}
};

KPOOL_SUITE(cache_limit);
