// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/kpool_nolock, whose commands disturb the pools while they are in use.
 * "shrink" and "wait" may run beside any other, and the rest only one at a time.
 */
#include "nolock.h"

#include <linux/delay.h>
#include <linux/module.h>

/* How many objects of a cache are sure to outlive it, where any are to. */
#define NR_SURVIVORS	8

struct site sites[NR_POOLS];
DECLARE_RWSEM(users_lock);
DEFINE_PER_CPU(struct counts, counts);

#define total(field) ({						\
	unsigned long __sum = 0;				\
	int __cpu;						\
								\
	for_each_possible_cpu(__cpu)				\
		__sum += READ_ONCE(per_cpu(counts, __cpu).field);	\
	__sum;							\
})

/* Wait for all who may have seen a site as it was. */
static void wait_for_users(void)
{
	down_write(&users_lock);
	up_write(&users_lock);
	synchronize_rcu();
}

/* Make whatever @site lacks. A stock might not fit the limit, so that is lifted. */
static int furnish(struct site *site)
{
	struct kpool_options options = { .flags = site == sites ? 0 : KPOOL_DEBUG };
	struct kpool *pool = site->pool ?: kpool_create(site == sites ? "fast" : "debug", &options);
	int kind;

	if (!expect(!IS_ERR(pool)))
		return PTR_ERR(pool);
	kpool_set_limit(pool, 0);
	/* Pairs with shrink(). */
	smp_store_release(&site->pool, pool);
	for (kind = 0; kind < NR_KINDS; kind++)
		if (!site->lanes[kind])
			/* Pairs with make_calls(). */
			smp_store_release(&site->lanes[kind], lane_create(pool, kind));
	if (!site->table)
		/* Pairs with use_table(). */
		smp_store_release(&site->table, table_create(pool));
	return verdict();
}

static void drop_table(struct site *site)
{
	struct table *table = xchg(&site->table, NULL);

	wait_for_users();
	table_destroy(table);
}

/* Let no caller allocate from @lane. They go on freeing, through its destroy and after. */
static void close_lane(struct lane *lane, void **survivors, unsigned int n)
{
	while (n--)
		survivors[n] = object_get(lane, ORDINARY_THREAD);
	WRITE_ONCE(lane->closed, true);
}

/* The cache of *@slot has been destroyed. Have what is left of it freed, with no lock. */
static void drop_lane(struct lane **slot, void **survivors)
{
	struct lane *lane = *slot;
	int i;

	WRITE_ONCE(lane->destroyed, true);
	for (i = 0; i < NR_SURVIVORS; i++)
		object_post(lane, survivors[i], IN_THREAD);
	usleep_range(1000, 2000);	/* the other contexts get the first chance */
	while (memchr_inv(lane->boxes, 0, sizeof(lane->boxes)))
		object_post(lane, NULL, IN_THREAD);
	WRITE_ONCE(*slot, NULL);
	wait_for_users();
	kfree(lane);
}

static void destroy_cache(struct site *site, enum kind kind)
{
	void *survivors[NR_SURVIVORS] = {};
	struct lane *lane = site->lanes[kind];

	if (!lane)
		return;
	/* With no survivors, the last free races with the destroy. */
	close_lane(lane, survivors, random_below(2) * NR_SURVIVORS);
	wait_for_users();
	kpool_cache_destroy(lane->cache);
	drop_lane(&site->lanes[kind], survivors);
}

/* Destroy all that is in the pool, and so see that nothing was lost; then the pool. */
static void empty_and_destroy(struct site *site)
{
	struct kpool *pool = xchg(&site->pool, NULL);
	int kind;

	if (!pool)
		return;
	for (kind = 0; kind < NR_KINDS; kind++)
		destroy_cache(site, kind);
	drop_table(site);
	expect_drained(pool);
	kpool_destroy(pool);
}

static int renew_pool(unsigned long n)
{
	empty_and_destroy(&sites[n % NR_POOLS]);
	return furnish(&sites[n % NR_POOLS]);
}

/* Destroy a pool with its caches and live objects. kpool logs any that is lost when it unloads. */
static int abandon_pool(unsigned long n)
{
	void *survivors[NR_KINDS][NR_SURVIVORS];
	struct site *site = &sites[n % NR_POOLS];
	struct kpool *pool;
	int kind;

	if (verdict())
		return verdict();
	pool = xchg(&site->pool, NULL);
	for (kind = 0; kind < NR_KINDS; kind++)
		close_lane(site->lanes[kind], survivors[kind], NR_SURVIVORS);
	drop_table(site);
	kpool_destroy(pool);
	for (kind = 0; kind < NR_KINDS; kind++)
		drop_lane(&site->lanes[kind], survivors[kind]);
	return furnish(site);
}

static int renew_cache(unsigned long n)
{
	destroy_cache(&sites[n % NR_POOLS], n % NR_KINDS);
	return furnish(&sites[n % NR_POOLS]);
}

static int renew_arena(unsigned long n)
{
	drop_table(&sites[n % NR_POOLS]);
	return furnish(&sites[n % NR_POOLS]);
}

static int shrink(unsigned long n)
{
	struct kpool *pool;

	down_read(&users_lock);
	/* Pairs with furnish(). */
	pool = smp_load_acquire(&sites[n % NR_POOLS].pool);
	if (pool)
		kpool_shrink(pool);
	up_read(&users_lock);
	return verdict();
}

static unsigned long progress(void)
{
	return total(allocs[IN_THREAD]) + total(refusals[IN_THREAD]);
}

static int wait_for_calls(unsigned long calls)
{
	unsigned long start = progress();

	while (progress() - start < calls && !verdict())
		usleep_range(1000, 2000);
	return verdict();
}

/* Cap a pool near what it holds, and for a while take all the room that others leave. */
static int limit(unsigned long n)
{
	struct kpool *pool = sites[n % NR_POOLS].pool;
	struct llist_node *node, *next;
	LLIST_HEAD(hoard);
	int i;

	if (verdict())
		return verdict();
	while (kpool_set_limit(pool, stats_of(pool).bytes_held + random_below(SZ_64K)) == -EBUSY)
		;

	for (i = 0; i < 8; i++) {
		while ((node = kpool_alloc(pool, 512, GFP_KERNEL | __GFP_NOWARN)))
			llist_add(node, &hoard);
		wait_for_calls(1000);
	}
	llist_for_each_safe(node, next, hoard.first)
		kpool_free(node);
	return verdict();
}

static const struct command commands[] = {
	{ "steady", consume_steadily },
	{ "wait", wait_for_calls },
	{ "shrink", shrink },
	{ "limit", limit },
	{ "renew_arena", renew_arena },
	{ "renew_cache", renew_cache },
	{ "renew_pool", renew_pool },
	{ "abandon_pool", abandon_pool },
	{}
};

static void report(void)
{
	static const char * const contexts[NR_CONTEXTS] = {
		"ordinary_thread", "ordinary_timer", "thread", "raw_lock", "hardirq", "nmi",
		"bin_lock", "page_alloc", "page_free",
	};
	static const char * const events[NR_EVENTS] = {
		"to_ordinary", "from_ordinary", "to_other_cpu", "after_destroy", "arena_thread",
		"arena_timer",
	};
	int i;

	for (i = 0; i < NR_CONTEXTS; i++) {
		if ((i == IN_NMI && !HAS_NMI) || (i >= IN_BIN_LOCK && !HAS_PROBES))
			pr_info("nolock: %s absent\n", contexts[i]);
		else
			pr_info("nolock: %s allocated %lu freed %lu refused %lu\n", contexts[i],
				total(allocs[i]), total(frees[i]), total(refusals[i]));
	}
	for (i = 0; i < NR_EVENTS; i++)
		pr_info("nolock: %s count %lu\n", events[i], total(events[i]));
	pr_info("nolock: faults count %d\n", atomic_read(&stress_faults));
}

static int __init nolock_init(void)
{
	int err = owners_init();

	if (err)
		return err;
	err = furnish(&sites[0]) ?: furnish(&sites[1]) ?: nmi_start();
	if (err)
		goto destroy;
	err = probes_start();
	if (err)
		goto stop_nmi;
	err = threads_start() ?: control_open(commands, NULL);
	if (!err)
		return 0;

	threads_stop();
	probes_stop();
stop_nmi:
	nmi_stop();
destroy:
	empty_and_destroy(&sites[1]);
	empty_and_destroy(&sites[0]);
	owners_exit();
	return err;
}
module_init(nolock_init);

static void __exit nolock_exit(void)
{
	control_close();
	threads_stop();
	probes_stop();
	nmi_stop();
	empty_and_destroy(&sites[1]);
	empty_and_destroy(&sites[0]);
	owners_exit();
	report();
}
module_exit(nolock_exit);

MODULE_DESCRIPTION("Stress kpool's calls that take no lock, and its shared arenas");
MODULE_LICENSE("GPL");
