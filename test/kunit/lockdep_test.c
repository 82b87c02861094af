// SPDX-License-Identifier: GPL-2.0-only
/* Orders of locks that a consumer may use. Lockdep turns itself off at its first report. */
#include <linux/debug_locks.h>
#include <linux/sched/mm.h>

#include "lru.h"
#include "objects.h"

static void need_lockdep(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_PROVE_LOCKING) || !debug_locks)
		kunit_skip(test, "needs lockdep");
}

struct locker {
	struct kpool_oom_handler handler;
	struct mutex lock;	/* guards @calls */
	unsigned int calls;
};

static bool take_lock(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct locker *locker = container_of(handler, struct locker, handler);

	mutex_lock(&locker->lock);
	locker->calls++;
	mutex_unlock(&locker->lock);
	return false;
}

static void handler_may_be_set_under_a_lock_that_another_pools_takes(struct kunit *test)
{
	struct locker *locker = scratch(test, sizeof(*locker));
	struct lru *first, *second;

	need_lockdep(test);
	first = new_full_lru(test, 4 * PAGE_SIZE);
	second = new_full_lru(test, 4 * PAGE_SIZE);
	mutex_init(&locker->lock);
	locker->handler.reclaim = take_lock;
	kpool_set_oom_handler(first->pool, &locker->handler);
	KUNIT_EXPECT_FALSE(test, lru_serves(first, 4 * PAGE_SIZE, GFP_KERNEL));

	mutex_lock(&locker->lock);
	KUNIT_EXPECT_EQ(test, locker->calls, 1);
	KUNIT_EXPECT_PTR_EQ(test, kpool_set_oom_handler(second->pool, NULL), &second->handler);
	mutex_unlock(&locker->lock);

	KUNIT_EXPECT_TRUE(test, debug_locks);
	lru_empty(first);
	lru_empty(second);
}

/* Leave something for each stage of a shrink: on every CPU, of every kind, and waiting for RCU. */
static void leave_work(struct kunit *test, struct kpool *pool)
{
	struct kpool_cache *typesafe = NEW_CACHE(test, pool, 64, .flags = KPOOL_TYPESAFE_BY_RCU);
	const struct object_kind *kind;
	struct lru_entry *entry;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		move_to(cpu);
		kpool_free(must_take(test, typesafe, GFP_KERNEL));
	}
	for (kind = object_kinds; kind->name; kind++)
		kpool_free(must_make(test, pool, kind));
	entry = must_alloc(test, pool, sizeof(*entry));
	kpool_free_rcu(entry, rcu);
}

static void check_shrink_in_reclaim(struct kunit *test, struct kpool *pool)
{
	unsigned int flags;

	leave_work(test, pool);

	/* This is the state in which direct reclaim calls a shrinker. */
	fs_reclaim_acquire(GFP_KERNEL);
	flags = memalloc_noreclaim_save();
	kpool_shrink(pool);
	memalloc_noreclaim_restore(flags);
	fs_reclaim_release(GFP_KERNEL);
	EXPECT_STAT(test, pool, bytes_held, 0);

	/* Lockdep reports any of these that allocates under a lock that the shrink took. */
	kpool_cache_destroy(NEW_CACHE(test, pool, 64));
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, SZ_1M), 0);
	kpool_destroy(kpool_create("kunit-brief", NULL));
}

static void shrink_may_be_called_in_reclaim(struct kunit *test)
{
	bool lockdep_was_on = debug_locks;

	in_both_pools(test, check_shrink_in_reclaim);
	KUNIT_EXPECT_TRUE(test, debug_locks || !lockdep_was_on);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(handler_may_be_set_under_a_lock_that_another_pools_takes),
	KUNIT_CASE(shrink_may_be_called_in_reclaim),
	{}
};

KPOOL_SUITE(lockdep);
