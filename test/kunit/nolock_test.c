// SPDX-License-Identifier: GPL-2.0-only
/* A cache's stock, and the calls that take no lock. test/stress/nolock has the NMIs and kprobes. */
#include <linux/cpu.h>
#include <linux/delay.h>

#include "caches.h"

#define STOCK		8
#define ALL_STOCKS	((u64)STOCK * num_possible_cpus())

static DEFINE_RAW_SPINLOCK(raw_lock);

/* Take up to @n under a raw spinlock, whose masked interrupts keep the worker from being woken. */
static unsigned int take(struct kpool_cache *cache, void **objects, unsigned int n)
{
	unsigned long flags;
	unsigned int i;

	raw_spin_lock_irqsave(&raw_lock, flags);
	for (i = 0; i < n && (objects[i] = kpool_cache_alloc_nolock(cache)); i++)
		;
	raw_spin_unlock_irqrestore(&raw_lock, flags);
	return i;
}

static void give(struct kpool_cache *cache, void **objects, unsigned int n)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&raw_lock, flags);
	while (n--)
		kpool_cache_free_nolock(cache, objects[n]);
	raw_spin_unlock_irqrestore(&raw_lock, flags);
}

/* Wait for the worker to bring a statistic to @value. Only a failing run takes long. */
#define AWAIT_STAT(test, pool, field, value) \
	await_stat(test, pool, offsetof(struct kpool_stats, field), value)

static void await_stat(struct kunit *test, struct kpool *pool, size_t offset, u64 value)
{
	unsigned long deadline = jiffies + 10 * HZ;

	while (read_stat(pool, offset) != value && time_before(jiffies, deadline))
		msleep(20);
	KUNIT_EXPECT_EQ(test, read_stat(pool, offset), value);
	/* The figure changes just before the worker stores the object, or logs the report. */
	msleep(100);
}

static void each_cpu_has_its_stock_after_a_shrink(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	void *objects[STOCK];
	unsigned int cpu, n;

	kpool_shrink(pool);
	EXPECT_STAT(test, pool, objects, ALL_STOCKS);
	KUNIT_EXPECT_GE(test, STAT(pool, bytes_held), ALL_STOCKS * 100);
	for_each_online_cpu(cpu) {
		move_to(cpu);
		n = take(cache, objects, STOCK);
		KUNIT_EXPECT_EQ(test, n, STOCK);
		give(cache, objects, n);
	}
	EXPECT_STAT(test, pool, failures, 0);
	kpool_cache_destroy(cache);
}

static void empty_stock_fails_once_and_is_refilled(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	void *objects[2 * STOCK + 1];
	unsigned int n = take(cache, objects, STOCK + 1);

	KUNIT_EXPECT_EQ(test, n, STOCK);
	EXPECT_STAT(test, pool, failures, 1);
	AWAIT_STAT(test, pool, objects, ALL_STOCKS + n);
	n += take(cache, objects + n, STOCK);
	KUNIT_EXPECT_EQ(test, n, 2 * STOCK);

	/* More than the slots hold. */
	give(cache, objects, n);
	AWAIT_STAT(test, pool, objects, ALL_STOCKS);
	kpool_cache_destroy(cache);
}

static void one_missing_object_is_replaced_too(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	void *p = kpool_cache_alloc_nolock(cache);

	AWAIT_STAT(test, pool, objects, ALL_STOCKS + 1);
	kpool_free(p);
	kpool_cache_destroy(cache);
}

/* Each allocation wakes the worker, whose refill then races with the free. */
static void pairs_are_never_refused_by_the_smallest_stocks(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int stock, i;

	for (stock = 1; stock <= 2; stock++) {
		struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = stock);

		for (i = 0; i < VOLUME(20000, 2000); i++)
			kpool_cache_free_nolock(cache, kpool_cache_alloc_nolock(cache));
		kpool_cache_destroy(cache);
	}
	EXPECT_STAT(test, pool, failures, 0);
}

static void refill_waits_out_a_limit_and_counts_no_failure(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, PAGE_SIZE, .nolock_stock = STOCK);
	void *objects[STOCK];
	unsigned int n;

	kpool_shrink(pool);
	kpool_set_limit(pool, STAT(pool, bytes_held));
	n = take(cache, objects, STOCK);
	msleep(300);
	EXPECT_STAT(test, pool, failures, 0);

	kpool_set_limit(pool, 0);
	AWAIT_STAT(test, pool, objects, ALL_STOCKS + STOCK);
	give(cache, objects, n);
	kpool_cache_destroy(cache);
}

/* Take 8 objects a tick, and free them to the lists of two CPUs. Returns the refusals. */
static unsigned int consume_steadily(struct kpool_cache *cache, unsigned int ticks)
{
	unsigned int i, n, refused = 0;
	void *objects[8];

	while (ticks--) {
		n = take(cache, objects, ARRAY_SIZE(objects));
		refused += ARRAY_SIZE(objects) - n;
		move_to(nth_cpu(1));
		for (i = 0; i < n; i++) {
			if (i == n / 2)
				move_to(nth_cpu(0));
			kpool_cache_free(cache, objects[i]);
		}
		move_to(nth_cpu(0));
		schedule_timeout_uninterruptible(1);
	}
	return refused;
}

/* Each refill is refused at first, since the only free objects are on other CPUs' lists. */
static void steady_consumer_is_served_with_no_room_beyond_its_stock(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 1024, .nolock_stock = 64);
	unsigned long deadline = jiffies + 10 * HZ;
	unsigned int refused;

	move_to(nth_cpu(0));
	kpool_shrink(pool);
	KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held)), 0);
	/* A busy host may stall the worker, so one good run will do. */
	do
		refused = consume_steadily(cache, 100);
	while (refused && time_before(jiffies, deadline));
	KUNIT_EXPECT_EQ(test, refused, 0);
	kpool_cache_destroy(cache);
}

static void pass_both_ways(struct kunit *test, struct kpool *pool, size_t size,
			   struct kpool_cache_options options)
{
	bool keeps = options.ctor || options.flags;
	struct kpool_cache *cache;
	unsigned int way;
	void *p[2];

	options.nolock_stock = STOCK;
	cache = new_cache(test, pool, size, &options);
	for (way = 0; way < NR_WAYS; way++) {
		KUNIT_ASSERT_EQ(test, take(cache, p, 1), 1);
		if (options.ctor)
			KUNIT_EXPECT_TRUE(test, filled(p[0], MARK_SIZE, MARK_SEED));
		if (!keeps && want_init_on_alloc(0))
			KUNIT_EXPECT_TRUE(test, all_bytes(p[0], 0, size));
		fill(p[0], size, MARK_SEED);
		free_by(way, cache, p[0]);

		/* The second has a block of its own. */
		p[0] = must_take(test, cache, GFP_KERNEL);
		p[1] = must_take(test, cache, GFP_KERNEL_ACCOUNT);
		fill(p[0], size, MARK_SEED);
		fill(p[1], size, MARK_SEED);
		rcu_read_lock();
		give(cache, p, 2);
		if (options.flags & KPOOL_TYPESAFE_BY_RCU)
			KUNIT_EXPECT_TRUE(test, filled(p[0], size, MARK_SEED) &&
					  filled(p[1], size, MARK_SEED));
		rcu_read_unlock();
	}
	kpool_cache_free_nolock(cache, NULL);
	kpool_cache_free_nolock(cache, ZERO_SIZE_PTR);
	kpool_cache_destroy(cache);
	EXPECT_STAT(test, pool, objects, 0);
}

static void objects_pass_between_both_kinds_of_call(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i, kind;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		for (kind = 0; kind < NR_CACHE_KINDS; kind++)
			pass_both_ways(test, pools[i], MARK_SIZE, cache_kinds[kind]);
		pass_both_ways(test, pools[i], 1, (struct kpool_cache_options){});
		pass_both_ways(test, pools[i], 20000, (struct kpool_cache_options){ PAGE_SIZE });
	}
}

static void odd_size_keeps_its_red_zone(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 13, .nolock_stock = 1);
	void *p = kpool_cache_alloc_nolock(cache);

	KUNIT_ASSERT_NOT_NULL(test, p);
	kpool_free(p);
	kpool_cache_destroy(cache);
	expect_errors(test, pool, 0);
}

static void sleeper_at_the_limit_gets_what_waits_for_the_worker(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = (ALL_STOCKS + 20) * PAGE_SIZE);
	struct kpool_cache *cache = NEW_CACHE(test, pool, PAGE_SIZE, .nolock_stock = STOCK);
	void **objects = must_take_many(test, cache, 12), *p;

	give(cache, objects, 12);
	p = kpool_alloc(pool, 16 * PAGE_SIZE, GFP_KERNEL);
	KUNIT_EXPECT_NOT_NULL(test, p);
	kpool_free(p);
	kpool_cache_destroy(cache);
}

/* Fill @pool, and wait until the worker has begun to free it all. Returns the pool's new limit. */
static size_t keep_worker_busy(struct kunit *test, struct kpool *pool, struct kpool_cache *cache)
{
	const unsigned int n = VOLUME(50000, 10000);
	void **objects = must_take_many(test, cache, n);
	size_t limit = STAT(pool, bytes_held);
	unsigned long deadline;

	KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, limit), 0);
	give(cache, objects, n);
	deadline = jiffies + 10 * HZ;
	while (STAT(pool, objects) == ALL_STOCKS + n && time_before(jiffies, deadline))
		cond_resched();
	return limit;
}

static void sleeper_at_the_limit_gets_what_the_worker_has_begun_to_free(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 64, .nolock_stock = STOCK);
	size_t limit = keep_worker_busy(test, pool, cache);
	void *p = kpool_alloc(pool, limit / 8 * 7, GFP_KERNEL);

	KUNIT_EXPECT_NOT_NULL(test, p);
	kpool_free(p);
	kpool_cache_destroy(cache);
}

static void shrink_finishes_what_the_worker_has_begun_to_free(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 64, .nolock_stock = STOCK);
	size_t limit = keep_worker_busy(test, pool, cache);

	kpool_shrink(pool);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_held), limit / 8);
	kpool_cache_destroy(cache);
}

static int refusal(struct kpool *pool, size_t size, unsigned int stock)
{
	struct kpool_cache_options options = { .nolock_stock = stock };

	return PTR_ERR_OR_ZERO(kpool_cache_create(pool, "thing", size, &options));
}

static void stock_that_cannot_be_held_fails_at_create(struct kunit *test)
{
	size_t limit = num_possible_cpus() * 64 * PAGE_SIZE;
	struct kpool *pool = NEW_POOL(test, .limit = limit);
	struct kpool_cache *first;
	void *most;

	KUNIT_EXPECT_EQ(test, refusal(pool, 8, 65537), -EINVAL);
	KUNIT_EXPECT_EQ(test, logged(test, "nolock_stock is 65537"), 1);
	KUNIT_EXPECT_EQ(test, refusal(pool, PAGE_SIZE, 65), -ENOMEM);
	KUNIT_EXPECT_EQ(test, logged(test, "a stock of 65 *and the limit is"), 1);
	EXPECT_STAT(test, pool, bytes_peak, 0);

	/* With the blocks' records, and with the other stocks. */
	KUNIT_EXPECT_EQ(test, refusal(pool, 256, 64 * PAGE_SIZE / 256), -ENOMEM);
	first = NEW_CACHE(test, pool, PAGE_SIZE, .nolock_stock = 40);
	KUNIT_EXPECT_EQ(test, refusal(pool, PAGE_SIZE, 40), -ENOMEM);
	KUNIT_EXPECT_EQ(test, logged(test, "and the limit is"), 3);
	kpool_cache_destroy(first);

	most = must_alloc(test, pool, limit / 2);
	KUNIT_EXPECT_EQ(test, refusal(pool, PAGE_SIZE, 48), -ENOMEM);
	KUNIT_EXPECT_EQ(test, logged(test, "the limit leaves no room for a stock of 48"), 1);
	EXPECT_STAT(test, pool, objects, 1);
	kpool_free(most);
}

static void calls_without_a_stock_are_reported_later(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = new_cache(test, pool, 100, NULL);
	void *p;

	KUNIT_EXPECT_EQ(test, take(cache, &p, 1), 0);
	EXPECT_STAT(test, pool, failures, 1);
	AWAIT_STAT(test, pool, errors, 1);
	expect_misuse(test, pool, "allocation without a stock");

	p = must_take(test, cache, GFP_KERNEL);
	give(cache, &p, 1);
	AWAIT_STAT(test, pool, errors, 2);
	expect_misuse(test, pool, "free without a stock");
	AWAIT_STAT(test, pool, objects, 0);
}

static void free_twice(struct kunit *test, struct kpool *pool, const char *report)
{
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	unsigned long flags;
	void *p;

	local_irq_save(flags);
	p = kpool_cache_alloc_nolock(cache);
	kpool_cache_free_nolock(cache, p);
	kpool_cache_free_nolock(cache, p);
	local_irq_restore(flags);
	kpool_cache_destroy(cache);
	expect_misuse(test, pool, report);
}

static void double_free_is_reported_and_harmless(struct kunit *test)
{
	free_twice(test, NEW_POOL(test), "double free");
	free_twice(test, NEW_POOL(test, .flags = KPOOL_DEBUG), "no live object");
}

static void object_of_another_cache_is_reported_and_freed(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 500, .nolock_stock = STOCK,
					      .flags = KPOOL_TYPESAFE_BY_RCU);

	kpool_cache_free_nolock(cache, must_alloc(test, pool, 8));
	kpool_cache_destroy(cache);
	expect_misuse(test, pool, "freed to the wrong cache");
}

static void fail_nth_counts_calls_and_not_refills(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	void *objects[3];

	kpool_fail_nth(pool, 3);
	KUNIT_ASSERT_EQ(test, take(cache, objects, 1), 1);
	AWAIT_STAT(test, pool, objects, ALL_STOCKS + 1);
	KUNIT_ASSERT_EQ(test, take(cache, objects + 1, 2), 1);
	give(cache, objects, 2);
	kpool_cache_destroy(cache);
}

static void live_object_can_be_freed_after_a_destroy(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	void *p = kpool_cache_alloc_nolock(cache);

	kpool_cache_destroy(cache);
	KUNIT_EXPECT_EQ(test, logged(test, "destroyed with 1 objects live"), 1);
	give(cache, &p, 1);
	AWAIT_STAT(test, pool, objects, 0);
}

static void stock_is_no_leak_when_its_pool_is_destroyed(struct kunit *test)
{
	struct kpool *pool = kpool_create("kunit-stock", NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	kpool_free(kpool_cache_alloc_nolock(NEW_CACHE(test, pool, 100, .nolock_stock = STOCK)));
	kpool_destroy(pool);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit-stock"), 0);
}

/* Racer 1 empties its stock, and then keeps its CPU until it gets another object. */
struct hog {
	struct kpool_cache *cache;
	bool refilled;
};

static void empty_and_spin(void *data, unsigned int id)
{
	unsigned long deadline = jiffies + 10 * HZ;
	void *objects[STOCK + 1];
	struct hog *hog = data;
	unsigned int n;

	if (id != 1)
		return;
	preempt_disable();
	n = take(hog->cache, objects, STOCK);
	while (n <= STOCK && time_before(jiffies, deadline))
		n += take(hog->cache, objects + n, 1);
	preempt_enable();
	hog->refilled = n > STOCK;
	give(hog->cache, objects, n);
}

static void cpu_that_never_schedules_is_refilled(struct kunit *test)
{
	struct hog hog = {};

	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	hog.cache = NEW_CACHE(test, NEW_POOL(test), 100, .nolock_stock = STOCK);
	race(test, empty_and_spin, &hog);
	KUNIT_EXPECT_TRUE(test, hog.refilled);
	kpool_cache_destroy(hog.cache);
}

/* No test machine uses this state. A dying CPU reaches it after its last run of irq_work. */
#define LATE_STATE	CPUHP_AP_JCORE_TIMER_STARTING

static struct kpool_cache *late_cache;
static void *late_objects[STOCK];
static unsigned int nr_late;

static int take_while_dying(unsigned int cpu)
{
	nr_late = take(late_cache, late_objects, STOCK);
	return 0;
}

static void call_on_a_dying_cpu_stops_no_refill(struct kunit *test)
{
	unsigned int cpu = nth_cpu(1), n;
	void *objects[STOCK];
	struct kpool *pool;
	int err;

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs, and hotplug");
	pool = NEW_POOL(test);
	late_cache = NEW_CACHE(test, pool, 100, .nolock_stock = STOCK);
	move_to(nth_cpu(0));
	err = cpuhp_setup_state_nocalls(LATE_STATE, "kpool/test:dying", NULL, take_while_dying);
	KUNIT_ASSERT_EQ(test, err, 0);
	err = remove_cpu(cpu);
	cpuhp_remove_state_nocalls(LATE_STATE);
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, nr_late, STOCK);
	while (nr_late)
		kpool_free(late_objects[--nr_late]);

	/* Another CPU is refilled meanwhile. */
	n = take(late_cache, objects, STOCK);
	AWAIT_STAT(test, pool, objects, ALL_STOCKS);
	while (n)
		kpool_free(objects[--n]);

	/* So is that one, once it is back and asks. */
	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	move_to(cpu);
	kpool_free(kpool_cache_alloc_nolock(late_cache));
	AWAIT_STAT(test, pool, objects, ALL_STOCKS);
	kpool_cache_destroy(late_cache);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_cpu_has_its_stock_after_a_shrink),
	KUNIT_CASE(empty_stock_fails_once_and_is_refilled),
	KUNIT_CASE(one_missing_object_is_replaced_too),
	KUNIT_CASE(pairs_are_never_refused_by_the_smallest_stocks),
	KUNIT_CASE(refill_waits_out_a_limit_and_counts_no_failure),
	KUNIT_CASE(steady_consumer_is_served_with_no_room_beyond_its_stock),
	KUNIT_CASE(objects_pass_between_both_kinds_of_call),
	KUNIT_CASE(odd_size_keeps_its_red_zone),
	KUNIT_CASE(sleeper_at_the_limit_gets_what_waits_for_the_worker),
	KUNIT_CASE(sleeper_at_the_limit_gets_what_the_worker_has_begun_to_free),
	KUNIT_CASE(shrink_finishes_what_the_worker_has_begun_to_free),
	KUNIT_CASE(stock_that_cannot_be_held_fails_at_create),
	KUNIT_CASE(calls_without_a_stock_are_reported_later),
	KUNIT_CASE(double_free_is_reported_and_harmless),
	KUNIT_CASE(object_of_another_cache_is_reported_and_freed),
	KUNIT_CASE(fail_nth_counts_calls_and_not_refills),
	KUNIT_CASE(live_object_can_be_freed_after_a_destroy),
	KUNIT_CASE(stock_is_no_leak_when_its_pool_is_destroyed),
	KUNIT_CASE(cpu_that_never_schedules_is_refilled),
	KUNIT_CASE(call_on_a_dying_cpu_stops_no_refill),
	{}
};

KPOOL_SUITE(nolock);
