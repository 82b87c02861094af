// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stress module's pools, and /proc/kpool_stress. Writing a command there
 * disturbs or audits the pools; reading gives the count of operations.
 */
#include "stress.h"

#include <linux/module.h>

#include "check/cleanup.h"
#include "check/invariants.h"

struct handler {
	struct kpool_oom_handler oom;
	atomic_t running;
	bool installed;
};

struct kpool *stress_pools[NR_POOLS];

bool stress_debug;
module_param_named(debug, stress_debug, bool, 0444);
MODULE_PARM_DESC(debug, "Make the third pool a debug pool");

static unsigned int pace = 20000;
module_param(pace, uint, 0444);
MODULE_PARM_DESC(pace, "The workers' operations for each step of a sleeper");

static atomic_long_t handler_calls, audits;
static DEFINE_MUTEX(visiting);	/* a cache is coming or going, so its pool is not quiet */

static bool reclaim(struct kpool_oom_handler *oom, size_t size, gfp_t gfp)
{
	struct handler *handler = container_of(oom, struct handler, oom);
	bool freed;

	atomic_inc(&handler->running);
	atomic_long_inc(&handler_calls);
	expect(in_task() || !gfpflags_allow_blocking(gfp));
	if (gfpflags_allow_blocking(gfp))
		cond_resched();
	freed = stress_evict();
	expect(READ_ONCE(handler->installed));
	atomic_dec(&handler->running);
	return freed;
}

static struct handler handlers[2] = { { .oom.reclaim = reclaim }, { .oom.reclaim = reclaim } };

/* Go on to the next of: one handler, the other, none. */
static int swap_handler(unsigned long unused)
{
	static DEFINE_MUTEX(lock);
	static struct handler *old;
	struct handler *new;

	guard(mutex)(&lock);
	new = !old ? &handlers[0] : old == &handlers[0] ? &handlers[1] : NULL;
	if (new)
		WRITE_ONCE(new->installed, true);
	expect(kpool_set_oom_handler(stress_pools[LIMITED], new ? &new->oom : NULL) ==
	       (old ? &old->oom : NULL));
	if (old) {
		expect(!atomic_read(&old->running));
		WRITE_ONCE(old->installed, false);
	}
	old = new;
	return verdict();
}

/* The script makes no other change to the limit meanwhile. */
static int set_limit(unsigned long limit)
{
	int err;

	if (!limit || limit > LIMITED_MAX)
		return -EINVAL;
	err = kpool_set_limit(stress_pools[LIMITED], limit);
	expect(!err || err == -EBUSY);
	if (err || stress_wait(1))
		return verdict();
	expect(stats_of(stress_pools[LIMITED]).bytes_held <= limit);
	expect(stress_ledger_balance(LIMITED_ACCOUNT) <= (long)limit);
	return verdict();
}

static int shrink(unsigned long pool)
{
	kpool_shrink(stress_pools[pool % NR_POOLS]);
	return verdict();
}

static int read_stats(unsigned long pool)
{
	struct kpool_stats stats = stats_of(stress_pools[pool % NR_POOLS]);

	/* Nothing here comes near this, and a negative or wrapped count is past it. */
	expect((stats.blocks | stats.bytes_held | stats.objects | stats.bytes_in_use |
		stats.large_objects | stats.large_bytes | stats.arena_blocks |
		stats.arena_bytes) < SZ_1G);
	expect(stats.bytes_held <= stats.bytes_peak);
	return verdict();
}

/* Another pool's whole life, of a kind that @variant chooses. */
static int churn(unsigned long variant)
{
	struct kpool_options options = {
		.max_small = 64 << variant % 8,
		.flags = variant % 3 == 0 ? KPOOL_DEBUG : 0,
	};
	struct kpool *pool = kpool_create("churn", &options);
	void *objects[32];

	if (!expect(!IS_ERR(pool)))
		return verdict();
	if (expect(kpool_alloc_bulk(pool, 1 + variant % 500, GFP_KERNEL,
				    ARRAY_SIZE(objects), objects))) {
		stress_wait(1);
		kpool_free_bulk(ARRAY_SIZE(objects), objects);
	}
	expect(!kpool_check(pool));
	kpool_destroy(pool);
	return verdict();
}

static int visit(unsigned long variant)
{
	guard(mutex)(&visiting);
	stress_typed_visit(variant);
	return verdict();
}

static int exhaust(unsigned long operations)
{
	stress_exhaust(operations);
	return verdict();
}

/*
 * The ledger proves nothing if kpool gets memory behind its back. The pool may be
 * giving some back just now, so it is asked last; and it rounds its descriptors up.
 */
static void audit_ledger(void)
{
	u64 balance = stress_ledger_balance(LIMITED_ACCOUNT);
	struct kpool_stats stats;
	unsigned int tries = 100;

	do {
		kpool_get_stats(stress_pools[LIMITED], &stats);
		if (stats.bytes_held <= balance + balance / 8)
			return;
		schedule_timeout_uninterruptible(HZ / 10);
	} while (--tries);
	expect_that(false, "the ledger saw only %llu of %llu bytes", balance,
		    stats.bytes_held);
}

/*
 * One worker ends every pool's kpool_free_rcu(), in order. So wait for a later
 * one in the default pool, whose shrink disturbs none of ours.
 */
static void wait_for_rcu_frees(void)
{
	struct { struct rcu_head rcu; } *p = kpool_alloc(kpool_default, sizeof(*p), GFP_KERNEL);

	if (expect(p))
		kpool_free_rcu(p, rcu);
	kpool_shrink(kpool_default);
}

static void audit_pools(const struct stress_books *books)
{
	struct kpool_stats stats;
	enum stress_pool pool;

	wait_for_rcu_frees();
	for (pool = 0; pool < NR_POOLS; pool++) {
		expect(!kpool_check(stress_pools[pool]));
		kpool_get_stats(stress_pools[pool], &stats);
		expect(stats.objects == books->objects[pool]);
		expect(stats.arena_bytes == books->arena_bytes[pool]);
		expect(!stats.errors);
		expect(pool != LIMITED || stats.bytes_peak <= LIMITED_MAX);
	}
	audit_ledger();
}

/* A run that never reached one of these has not shown what it claims to. */
static void report(const struct stress_totals *totals)
{
	const u64 *done = totals->operations;
	struct stress_limits seen;

	stress_room_report(&seen);
	stress_hopeless_report(&seen);
	stress_exhaust_report(&seen);
	expect(done[THREAD] && done[SOFTIRQ] && done[HARDIRQ]);
	expect(totals->crossed || num_possible_cpus() == 1);
	expect(atomic_long_read(&handler_calls));
	expect(stress_stale_reads());
	expect(seen.crowded && seen.hopeless && stress_ledger_vmallocs());
	pr_info("%llu operations: %llu in threads, %llu in softirqs, %llu in %s; %llu frees on another CPU, %ld handler calls, %ld audits\n",
		stress_operations(), done[THREAD], done[SOFTIRQ], done[HARDIRQ],
		IS_ENABLED(CONFIG_PREEMPT_RT) ? "more softirqs" : "hard IRQs", totals->crossed,
		atomic_long_read(&handler_calls), atomic_long_read(&audits));
	pr_info("limits: %lu vmalloc blocks, %lu sleepers needed room, %lu waited in vain, %lu hopeless requests, %lu exhaustions, %lu OOM kills averted\n",
		stress_ledger_vmallocs(), seen.crowded, seen.excused, seen.hopeless,
		seen.exhaustions, seen.killers);
}

/* Pause the workers, and compare the pools with their invariants and the actors' books. */
static int audit(unsigned long last)
{
	struct stress_totals totals = {};
	struct stress_books books = {};

	guard(mutex)(&visiting);
	stress_workers_pause(&books, &totals);
	stress_objects_audit(&books);
	stress_chains_audit(&books);
	stress_typed_audit(&books);
	stress_arenas_audit(&books);
	audit_pools(&books);
	atomic_long_inc(&audits);
	if (last)
		report(&totals);
	stress_workers_resume();
	return verdict();
}

static const struct command commands[] = {
	{ "handler", swap_handler },
	{ "limit", set_limit },
	{ "shrink", shrink },
	{ "stats", read_stats },
	{ "churn", churn },
	{ "visit", visit },
	{ "exhaust", exhaust },
	{ "audit", audit },
	{ "wait", stress_wait },
	{}
};

/* Destroy a pool that has nothing live, and so must hold nothing after a shrink. */
void stress_retire(struct kpool *pool)
{
	unsigned int tries = 100;

	if (IS_ERR_OR_NULL(pool))
		return;
	/* What a CPU that is going offline had cached comes back a moment later. */
	for (kpool_shrink(pool); stats_of(pool).bytes_held && --tries; kpool_shrink(pool))
		schedule_timeout_uninterruptible(HZ / 10);
	expect_drained(pool);
	kpool_destroy(pool);
}

static void destroy_pools(void)
{
	enum stress_pool pool;

	for (pool = 0; pool < NR_POOLS; pool++)
		stress_retire(stress_pools[pool]);
	stress_room_exit();
	stress_hopeless_exit();
	stress_ledger_close();
}

static void stop(void)
{
	stress_sleepers_stop();
	stress_workers_stop();
	stress_objects_free();
	stress_chains_free();
	stress_typed_free();
	stress_arenas_free();
	audit_pools(&(struct stress_books){});
	destroy_pools();
}

static int __init stress_init(void)
{
	int err = stress_ledger_open();

	if (err)
		return err;
	err = -ENOMEM;
	stress_pools[PLAIN] = kpool_create("plain", &(struct kpool_options){
		.limit = PLAIN_LIMIT });
	stress_pools[LIMITED] = kpool_create("limited", &(struct kpool_options){
		.max_small = SZ_8K, .limit = SZ_128K });
	stress_pools[THIRD] = kpool_create("third", &(struct kpool_options){
		.max_small = 128, .flags = stress_debug ? KPOOL_DEBUG : 0 });
	if (IS_ERR(stress_pools[PLAIN]) || IS_ERR(stress_pools[LIMITED]) ||
	    IS_ERR(stress_pools[THIRD]))
		goto destroy;

	swap_handler(0);
	stress_arenas_init();
	err = stress_typed_init() ?: stress_room_init() ?: stress_hopeless_init() ?:
	      stress_workers_start();
	if (err)
		goto destroy;
	err = stress_sleepers_start(pace) ?: control_open(commands, stress_operations);
	if (err)
		stop();
	return err;

destroy:
	destroy_pools();
	return err;
}
module_init(stress_init);

static void __exit stress_exit(void)
{
	control_close();
	stop();
	if (!verdict())
		pr_info("every pool emptied\n");
}
module_exit(stress_exit);

MODULE_DESCRIPTION("Stress kpool from threads, softirqs and hard interrupts");
MODULE_LICENSE("GPL");
