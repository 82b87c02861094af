// SPDX-License-Identifier: GPL-2.0-only
/*
 * The benchmark: it runs while it loads, and logs "WORKLOAD PEER VALUE UNIT"
 * for each figure. Costs are nanoseconds for an allocation and its free, best
 * of several rounds; under QEMU's -icount a nanosecond is an instruction.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/math64.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "bench.h"

#define BENCH_GEN_POOL_BYTES	SZ_1M
#define BENCH_MAX_PEERS		12

static unsigned int ops = 200000;
module_param(ops, uint, 0444);
MODULE_PARM_DESC(ops, "Operations in a round, from 1000 to 10 million (default 200000)");

static unsigned int rounds = 15;
module_param(rounds, uint, 0444);
MODULE_PARM_DESC(rounds, "Rounds, of which the best counts (default 15)");

static char *only[16];
static unsigned int nr_only;
module_param_array(only, charp, &nr_only, 0444);
MODULE_PARM_DESC(only, "Run just the workloads whose names start with one of these");

static char *trace;
module_param(trace, charp, 0444);
MODULE_PARM_DESC(trace, "Path of a recorded trace to replay");

static bool memory;
module_param(memory, bool, 0444);
MODULE_PARM_DESC(memory, "Also measure memory, which takes about 200 MiB and five seconds");

static bool longest;
module_param(longest, bool, 0444);
MODULE_PARM_DESC(longest, "Also find the longest single free, with interrupts off during each");

static bool locks;
module_param(locks, bool, 0444);
MODULE_PARM_DESC(locks, "Also count spinlocks, with kprobes");

static bool cores;
module_param(cores, bool, 0444);
MODULE_PARM_DESC(cores, "Also run two CPUs at once; they spin, so not under emulation");

static char *cgroup;
module_param(cgroup, charp, 0444);
MODULE_PARM_DESC(cgroup, "Run just the accounted workloads, and add this word to their names");

void bench_report(const char *workload, const char *peer, u64 total, u64 per, const char *unit)
{
	u32 thousandths;
	u64 whole = div_u64_rem(div64_u64(total * 1000 + per / 2, per), 1000, &thousandths);

	pr_info("%-20s %-15s %9llu.%03u %s\n", workload, peer, whole, thousandths, unit);
}

bool bench_wanted(const char *workload)
{
	unsigned int i;

	for (i = 0; i < nr_only; i++)
		if (strstarts(workload, only[i]))
			return true;
	return !nr_only;
}

/* A measurement that is not made by default has a parameter, and "only" can also name it. */
static bool asked_for(bool parameter, const char *workload)
{
	return parameter || (nr_only && bench_wanted(workload));
}

/* Returns NULL, and voids the figures, if there is no memory for a pool. */
struct kpool *bench_create_pool(struct bench *b, const struct kpool_options *options)
{
	struct kpool *pool = kpool_create("bench_new", options);

	if (!IS_ERR(pool))
		return pool;
	b->failed = true;
	return NULL;
}

/* Time the @n peers of one workload. They take turns, so a slow spell falls on all of them. */
static void time_workload(struct bench *b, const struct bench_case *cases, unsigned int n)
{
	unsigned long done[BENCH_MAX_PEERS] = {};
	u64 best[BENCH_MAX_PEERS] = {};
	unsigned int round, i;

	kpool_shrink(b->pool);
	for (round = 0; round < rounds; round++) {
		for (i = 0; i < n; i++) {
			b->elapsed = 0;
			done[i] = cases[i].run(b);
			best[i] = round ? min(best[i], b->elapsed) : b->elapsed;
			cond_resched();
		}
	}
	for (i = 0; i < n; i++)
		if (done[i] && !b->failed)
			bench_report(cases[i].workload, cases[i].peer, best[i], done[i], "ns");
}

/* Time each wanted workload of @cases, which ends with an empty entry. */
void bench_time(struct bench *b, const struct bench_case *cases)
{
	unsigned int n;

	for (; cases->run; cases += n) {
		for (n = 1; n < BENCH_MAX_PEERS && cases[n].run; n++)
			if (strcmp(cases[n].workload, cases->workload))
				break;
		if (bench_wanted(cases->workload))
			time_workload(b, cases, n);
	}
}

/* As bench_time(), in a pool with @flags that nothing else has used. */
void bench_time_in_pool_with(struct bench *b, const struct bench_case *cases, unsigned int flags)
{
	struct kpool *shared = b->pool;

	b->pool = bench_create_pool(b, &(struct kpool_options){ .flags = flags });
	if (b->pool)
		bench_time(b, cases);
	kpool_destroy(b->pool);
	b->pool = shared;
}

static void draw(struct bench *b)
{
	struct rnd_state random;
	unsigned int i;

	prandom_seed_state(&random, 1);
	for (i = 0; i < BENCH_DRAWS; i++) {
		b->draws[i].slot = prandom_u32_state(&random) % BENCH_LIVE;
		b->draws[i].small = 8 + prandom_u32_state(&random) % (256 - 7);
		b->draws[i].wide = 8 + prandom_u32_state(&random) % (4096 - 7);
		b->draws[i].tiny = 8 + prandom_u32_state(&random) % 64;
	}
}

static int run(struct bench *b)
{
	int err = trace ? bench_replay_load(trace) : 0;

	if (err) {
		pr_err("%s is not a readable trace: %pe\n", trace, ERR_PTR(err));
		return err;
	}

	bench_account(b, cgroup);
	if (cgroup)
		return b->failed ? -ENOMEM : 0;

	draw(b);
	bench_time(b, bench_pool_cases);
	bench_time(b, bench_typed_cases);
	bench_time(b, bench_arena_cases);
	bench_time(b, bench_replay_cases);
	bench_time(b, bench_traffic_cases);
	bench_grid(b);
	bench_time(b, bench_shift_cases);
	bench_time(b, bench_evict_cases);
	bench_time_in_new_pool(b, bench_grow_cases);
	bench_time_in_new_pool(b, bench_nolock_cases);
	bench_conditions(b);
	bench_time_in_new_pool(b, bench_rcu_cases);
	bench_time(b, bench_life_cases);
	if (asked_for(cores, "cores"))
		bench_cores(b);
	if (asked_for(longest, "longest_free"))
		bench_longest_free(b);
	if (asked_for(memory, "kept"))
		bench_idle(b);
	if (asked_for(memory, "trace_peak"))
		err = bench_replay_memory(b);
	if (asked_for(memory, "memory") && !err)
		err = bench_density(b);
	if (asked_for(locks, "locks") && !err)
		err = bench_locks(b);
	return b->failed ? -ENOMEM : err;
}

static int run_with_gen_pool(struct bench *b)
{
	void *chunk;
	int err;

	if (!IS_ENABLED(CONFIG_GENERIC_ALLOCATOR))
		return run(b);

	b->gen_pool = gen_pool_create(3, NUMA_NO_NODE);
	if (!b->gen_pool)
		return -ENOMEM;
	chunk = kvmalloc(BENCH_GEN_POOL_BYTES, GFP_KERNEL);
	err = chunk ? gen_pool_add(b->gen_pool, (unsigned long)chunk, BENCH_GEN_POOL_BYTES,
				   NUMA_NO_NODE) : -ENOMEM;
	err = err ?: run(b);
	gen_pool_destroy(b->gen_pool);
	kvfree(chunk);
	return err;
}

static int __init bench_init(void)
{
	int err = -ENOMEM;
	struct bench *b;

	if (ops < 1000 || ops > 10000000 || !rounds) {
		pr_err("ops must be from 1000 to 10 million, and rounds at least 1\n");
		return -EINVAL;
	}
	b = kvzalloc(sizeof(*b), GFP_KERNEL);
	if (!b)
		return -ENOMEM;

	b->ops = ops;
	b->pool = kpool_create("bench", NULL);
	b->cache = kmem_cache_create("kpool_bench", BENCH_SIZE, 0, 0, NULL);
	b->mempool = b->cache ? mempool_create_slab_pool(16, b->cache) : NULL;
	if (!IS_ERR(b->pool) && b->mempool)
		err = bench_typed_create(b) ?: run_with_gen_pool(b);

	bench_replay_unload();
	bench_typed_destroy(b);
	mempool_destroy(b->mempool);
	kmem_cache_destroy(b->cache);
	kpool_destroy(b->pool);
	kvfree(b);
	return err;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Measures kpool beside the kernel's own allocators");
MODULE_LICENSE("GPL");
