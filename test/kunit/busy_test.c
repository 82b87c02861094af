// SPDX-License-Identifier: GPL-2.0-only
/* What others do in a pool neither stands in for a handler's frees, nor holds the handler back. */
#include <linux/delay.h>

#include "lru.h"

/* Sleeps and frees nothing, while racer 1 uses the pool on the same CPU. */
struct idler {
	struct kpool_oom_handler handler;
	struct kpool *pool;
	unsigned int calls;
	bool served, done;
};

static bool only_sleep(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct idler *idler = container_of(handler, struct idler, handler);

	if (!gfpflags_allow_blocking(gfp))
		return false;
	usleep_range(3000, 4000);
	return ++idler->calls < 1000;
}

static void ask_or_make_traffic(void *data, unsigned int id)
{
	struct idler *idler = data;
	void *p;

	if (id > 1)
		return;
	move_to(nth_cpu(0));
	while (id == 1 && !READ_ONCE(idler->done)) {
		kpool_free(kpool_alloc(idler->pool, 64, GFP_NOWAIT));
		usleep_range(1000, 2000);
	}
	if (id == 0) {
		p = kpool_alloc(idler->pool, LRU_LIMIT / 4 * 3, GFP_KERNEL);
		idler->served = p;
		kpool_free(p);
		WRITE_ONCE(idler->done, true);
	}
}

static void traffic_does_not_keep_a_fruitless_handler_going(struct kunit *test)
{
	struct idler *idler = scratch(test, sizeof(*idler));
	void *pinned;

	idler->pool = NEW_POOL(test, .limit = LRU_LIMIT);
	idler->handler.reclaim = only_sleep;
	pinned = must_alloc(test, idler->pool, LRU_LIMIT / 2);
	kpool_set_oom_handler(idler->pool, &idler->handler);
	race(test, ask_or_make_traffic, idler);
	KUNIT_EXPECT_FALSE(test, idler->served);
	/* The other thread's one live object can look like a fall, once. */
	KUNIT_EXPECT_LE(test, idler->calls, 2 * 64 + 2);
	kpool_free(pinned);
}

/* Evicts an entry at each call, but at first has each one taken again, as other CPUs would. */
struct rival {
	struct kpool_oom_handler handler;
	struct lru *lru;
	unsigned int nr_taken;
	void *taken[3 * 64];
};

static bool evict_for_rival(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct rival *rival = container_of(handler, struct rival, handler);
	struct lru *lru = rival->lru;
	bool more = gfpflags_allow_blocking(gfp) && lru->handler.reclaim(&lru->handler, size, gfp);

	if (more && rival->nr_taken < ARRAY_SIZE(rival->taken))
		rival->taken[rival->nr_taken++] = kpool_alloc(lru->pool, 64, GFP_NOWAIT);
	return more;
}

static void handler_goes_on_while_others_take_what_it_frees(struct kunit *test)
{
	struct rival *rival = scratch(test, sizeof(*rival));

	rival->lru = new_full_lru(test, 64);
	rival->handler.reclaim = evict_for_rival;
	kpool_set_oom_handler(rival->lru->pool, &rival->handler);
	KUNIT_EXPECT_TRUE(test, lru_serves(rival->lru, 16 * PAGE_SIZE, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, rival->nr_taken, (unsigned int)ARRAY_SIZE(rival->taken));
	lru_empty(rival->lru);
	while (rival->nr_taken)
		kpool_free(rival->taken[--rival->nr_taken]);
}

static void other_frees_by_rcu_do_not_keep_an_atomic_caller_from_the_handler(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LRU_LIMIT);
	struct lru_entry *other = must_alloc(test, pool, 512);
	struct lru *lru = new_lru(test, pool, 256, SIZE_MAX);
	bool served;

	rcu_read_lock();
	kpool_free_rcu(other, rcu);
	served = lru_serves(lru, 256, GFP_ATOMIC);
	rcu_read_unlock();
	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_EQ(test, lru->evictions, 1);
	lru_empty(lru);
}

static void idle_blocks_go_back_before_an_object_gets_a_block_of_its_own(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 3 * PAGE_SIZE);
	void *p;

	kpool_free(must_alloc(test, pool, 64));
	kpool_free(must_alloc(test, pool, 128));
	p = must_alloc(test, pool, 32);
	EXPECT_STAT(test, pool, large_objects, 0);
	kpool_free(p);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(traffic_does_not_keep_a_fruitless_handler_going),
	KUNIT_CASE(handler_goes_on_while_others_take_what_it_frees),
	KUNIT_CASE(other_frees_by_rcu_do_not_keep_an_atomic_caller_from_the_handler),
	KUNIT_CASE(idle_blocks_go_back_before_an_object_gets_a_block_of_its_own),
	{}
};

KPOOL_SUITE(busy);
