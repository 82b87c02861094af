// SPDX-License-Identifier: GPL-2.0-only
/* What an idle pool caches goes back to the kernel, with no call of kpool_shrink(). */
#include <linux/delay.h>
#include <linux/fs.h>

#include "caches.h"

#define NR_POOLS	100
/* Far longer than a pool keeps what it caches. Only a failing run takes this long. */
#define PATIENCE	(30 * HZ)

/* Returns the blocks that @pools have, once that is @goal or the patience has run out. */
static u64 blocks_after_trim(struct kpool **pools, unsigned int n, u64 goal)
{
	unsigned long deadline = jiffies + PATIENCE;
	unsigned int i;
	u64 blocks;

	do {
		msleep(250);
		for (i = 0, blocks = 0; i < n; i++)
			blocks += STAT(pools[i], blocks);
	} while (blocks > goal && time_before(jiffies, deadline));
	return blocks;
}

/* Leave objects and an arena's pages on this CPU's lists, and empty blocks behind them. */
static void use(struct kpool *pool, struct kpool_cache *cache)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	struct hoard hoard = {};
	size_t size;

	for (size = 64; size <= SZ_4K; size *= 4)
		hoard_add(&hoard, pool, size, VOLUME(40, 4));
	hoard_free(&hoard, SIZE_MAX);
	kpool_free(kpool_cache_alloc(cache, GFP_KERNEL));
	kpool_arena_alloc(&arena, 8, GFP_KERNEL);
	kpool_arena_alloc(&arena, 2 * PAGE_SIZE, GFP_KERNEL);
}

static void hundred_idle_pools_are_trimmed_to_nothing(struct kunit *test)
{
	struct kpool **pools = scratch(test, NR_POOLS * sizeof(*pools));
	unsigned int n, cpu;

	for (n = 0; n < NR_POOLS; n++) {
		const struct kpool_cache_options *options = &cache_kinds[n % NR_CACHE_KINDS];
		struct kpool_cache *cache;

		pools[n] = kpool_create("kunit-idle", NULL);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pools[n]);
		cache = new_cache(test, pools[n], MARK_SIZE, options);
		for_each_online_cpu(cpu) {
			move_to(cpu);
			use(pools[n], cache);
		}
		KUNIT_EXPECT_GT(test, STAT(pools[n], bytes_held), 0);
	}

	KUNIT_EXPECT_EQ(test, blocks_after_trim(pools, NR_POOLS, 0), 0);
	while (n--) {
		EXPECT_STAT(test, pools[n], failures, 0);
		kpool_destroy(pools[n]);
	}
}

static void live_object_stays_and_its_block_is_trimmed_after_a_late_free(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *live = must_alloc(test, pool, SZ_1K);

	fill(live, SZ_1K, 3);
	use(pool, NEW_CACHE(test, pool, 52));
	KUNIT_EXPECT_EQ(test, blocks_after_trim(&pool, 1, 1), 1);
	KUNIT_EXPECT_TRUE(test, filled(live, SZ_1K, 3));

	move_to(nth_cpu(1));
	kpool_free(live);
	KUNIT_EXPECT_EQ(test, blocks_after_trim(&pool, 1, 0), 0);
}

/* While any debug pool is left, destroyed or not, every other pool checks its sized frees. */
static bool a_debug_pool_stays(struct kpool *other)
{
	unsigned long deadline = jiffies + PATIENCE;
	const unsigned long *careful = &((struct __kpool_head *)other)->careful;

	while (test_bit(__KPOOL_CARE_DEBUG, careful) && time_before(jiffies, deadline))
		msleep(100);
	return test_bit(__KPOOL_CARE_DEBUG, careful);
}

static void destroyed_pool_goes_by_itself_after_its_last_free(struct kunit *test)
{
	struct kpool *other = NEW_POOL(test);
	struct kpool *pool = kpool_create("kunit-late",
					  &(struct kpool_options){ .flags = KPOOL_DEBUG });
	void *p;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	p = must_alloc(test, pool, 40);
	kpool_destroy(pool);
	kpool_free(p);
	KUNIT_EXPECT_FALSE(test, a_debug_pool_stays(other));
}

struct pressure {
	struct file *drop_caches;
	struct { struct rcu_head rcu; } *object;
};

static void free_by_rcu_and_press(void *data)
{
	struct pressure *pressure = data;
	loff_t pos = 0;

	kpool_free_rcu(pressure->object, rcu);
	kernel_write(pressure->drop_caches, "2", 1, &pos);
}

/* The timer leaves a small quarantine alone, so here only the shrinker can empty the pool. */
static void pressure_reaches_what_waits_for_rcu(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct pressure pressure = { filp_open("/proc/sys/vm/drop_caches", O_WRONLY, 0) };

	if (IS_ERR(pressure.drop_caches))
		kunit_skip(test, "needs /proc/sys/vm/drop_caches");
	pressure.object = must_alloc(test, pool, 200);
	KUNIT_EXPECT_TRUE(test, run_during_a_reader(test, free_by_rcu_and_press, &pressure));
	filp_close(pressure.drop_caches, NULL);
	KUNIT_EXPECT_EQ(test, blocks_after_trim(&pool, 1, 0), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(hundred_idle_pools_are_trimmed_to_nothing),
	KUNIT_CASE(live_object_stays_and_its_block_is_trimmed_after_a_late_free),
	KUNIT_CASE(destroyed_pool_goes_by_itself_after_its_last_free),
	KUNIT_CASE(pressure_reaches_what_waits_for_rcu),
	{}
};

KPOOL_SUITE(trim);
