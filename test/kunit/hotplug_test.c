// SPDX-License-Identifier: GPL-2.0-only
/* A CPU that goes offline takes none of a pool's memory with it. */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kprobes.h>

#include "caches.h"

typedef void use_fn(struct kunit *test, struct kpool *pool);

/* Have @use leave memory cached on a CPU other than the caller's. Returns the CPU. */
static unsigned int cache_elsewhere(struct kunit *test, struct kpool *pool, use_fn *use)
{
	unsigned int cpu = nth_cpu(1);

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs, and hotplug");

	move_to(cpu);
	use(test, pool);
	move_to(nth_cpu(0));
	KUNIT_ASSERT_GT(test, STAT(pool, bytes_held), 0);
	return cpu;
}

static unsigned int unplug_after(struct kunit *test, struct kpool *pool, use_fn *use)
{
	unsigned int cpu = cache_elsewhere(test, pool, use);

	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	return cpu;
}

static void check_unplug(struct kunit *test, use_fn *use)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = unplug_after(test, pool, use);

	kpool_shrink(pool);
	EXPECT_STAT(test, pool, blocks, 0);
	EXPECT_STAT(test, pool, bytes_held, 0);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static void use_objects(struct kunit *test, struct kpool *pool)
{
	kpool_free(must_alloc(test, pool, 64));
}

static void offline_cpu_keeps_no_objects(struct kunit *test)
{
	check_unplug(test, use_objects);
}

static void use_an_arena(struct kunit *test, struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(arena, pool);

	while (kpool_arena_usage(&arena) < 2 * PAGE_SIZE)
		must_bump(test, &arena, 100);
}

static void offline_cpu_keeps_no_arena_pages(struct kunit *test)
{
	check_unplug(test, use_an_arena);
}

static void offline_cpu_gives_its_objects_back_unasked(struct kunit *test)
{
	unsigned long deadline = jiffies + 30 * HZ;
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = unplug_after(test, pool, use_objects);

	while (STAT(pool, bytes_held) && time_before(jiffies, deadline))
		msleep(100);
	EXPECT_STAT(test, pool, bytes_held, 0);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static void limit_reaches_what_an_offline_cpu_has_cached(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
	unsigned int cpu = unplug_after(test, pool, use_objects);
	void *whole = kpool_alloc(pool, 16 * PAGE_SIZE, GFP_KERNEL);

	KUNIT_EXPECT_TRUE(test, !!whole);
	kpool_free(whole);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

/* A request for the whole limit, made when a CPU is dead but its hotplug is not yet over. */
static struct {
	struct kpool *pool;
	struct completion asking;
	bool served;
} late;

static void ask_for_the_limit(struct work_struct *work)
{
	void *whole;

	complete(&late.asking);
	whole = kpool_alloc(late.pool, 16 * PAGE_SIZE, GFP_KERNEL);
	late.served = whole;
	kpool_free(whole);
}

static DECLARE_WORK(late_work, ask_for_the_limit);

static int prolong_hotplug(unsigned int cpu)
{
	queue_work(system_highpri_wq, &late_work);
	wait_for_completion(&late.asking);
	msleep(100);
	return 0;
}

static void request_at_the_limit_waits_for_hotplug_to_end(struct kunit *test)
{
	unsigned int cpu;
	int state;

	late.pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
	init_completion(&late.asking);
	cpu = cache_elsewhere(test, late.pool, use_objects);
	state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "kpool_test:dead", NULL,
					  prolong_hotplug);
	KUNIT_ASSERT_GT(test, state, 0);

	KUNIT_EXPECT_EQ(test, remove_cpu(cpu), 0);
	flush_work(&late_work);
	KUNIT_EXPECT_TRUE(test, late.served);
	cpuhp_remove_state_nocalls(state);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static struct kpool_cache *last_cache;
static void *last_object;

static int take_one(struct kprobe *probe, struct pt_regs *regs)
{
	last_object = kpool_cache_alloc_nolock(last_cache);
	return 0;
}

/* The CPU asks while it is online, and its last irq_work runs when it no longer is. */
static void job_that_a_cpu_asks_for_as_it_goes_is_timed_on_another(struct kunit *test)
{
	struct kprobe probe = { .symbol_name = "native_cpu_disable", .pre_handler = take_one };
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = nth_cpu(1), tries;
	u64 stocked;
	int err;

	last_cache = NEW_CACHE(test, pool, 100, .nolock_stock = 16);
	stocked = STAT(pool, objects);
	if (cpu == nth_cpu(0) || register_kprobe(&probe)) {
		kpool_cache_destroy(last_cache);
		kunit_skip(test, "needs two CPUs, hotplug and kprobes, on x86");
	}
	err = remove_cpu(cpu);
	unregister_kprobe(&probe);
	KUNIT_EXPECT_EQ(test, err, 0);

	for (tries = 0; tries < 500 && STAT(pool, objects) == stocked; tries++)
		msleep(20);
	EXPECT_STAT(test, pool, objects, stocked + 1);
	KUNIT_EXPECT_EQ(test, logged(test, "WARNING"), 0);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
	kpool_free(last_object);
	kpool_cache_destroy(last_cache);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(offline_cpu_keeps_no_objects),
	KUNIT_CASE(offline_cpu_keeps_no_arena_pages),
	KUNIT_CASE(offline_cpu_gives_its_objects_back_unasked),
	KUNIT_CASE(limit_reaches_what_an_offline_cpu_has_cached),
	KUNIT_CASE(request_at_the_limit_waits_for_hotplug_to_end),
	KUNIT_CASE(job_that_a_cpu_asks_for_as_it_goes_is_timed_on_another),
	{}
};

KPOOL_SUITE(hotplug);
