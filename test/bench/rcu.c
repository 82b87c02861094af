// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocating, and freeing by RCU, without pause. The loop never lets its CPU idle,
 * and is timed once frees have begun to complete. So on one CPU the time includes
 * all the deferred work. An operation is one allocation and its free.
 */
#include "bench.h"

#define BENCH_WARM_NS	(100 * NSEC_PER_MSEC)
#define BENCH_TIMED_NS	(200 * NSEC_PER_MSEC)
/* Rounds differ in their operations, so each reports the time for this many. */
#define BENCH_NOMINAL	1000000

struct item {
	u8 bytes[BENCH_SIZE - sizeof(struct rcu_head)];
	struct rcu_head rcu;
};

/* Returns how many operations took about @ns. */
static __always_inline u64 run_for(struct bench *b, enum bench_peer peer, u64 ns)
{
	u64 done = 0, end = ktime_get_ns() + ns;
	struct kpool *pool = b->pool;
	unsigned int i;

	do {
		for (i = BENCH_LIVE; i; i--) {
			struct item *item = bench_alloc(b, pool, peer, sizeof(*item), GFP_KERNEL);

			if (peer == KPOOL)
				kpool_free_rcu(item, rcu);
			else if (item)
				kfree_rcu(item, rcu);
		}
		done += BENCH_LIVE;
		cond_resched();
	} while (ktime_get_ns() < end);
	return done;
}

static __always_inline unsigned long rcu(struct bench *b, enum bench_peer peer)
{
	u64 done;

	run_for(b, peer, BENCH_WARM_NS);
	bench_start(b);
	done = run_for(b, peer, BENCH_TIMED_NS);
	bench_stop(b);
	b->elapsed = div64_u64(b->elapsed * BENCH_NOMINAL, done);
	/* What is left over must not count against the next peer. */
	kpool_shrink(b->pool);
	rcu_barrier();
	return BENCH_NOMINAL;
}

BENCH_INSTANCE(rcu, KPOOL)
BENCH_INSTANCE(rcu, KMALLOC)

const struct bench_case bench_rcu_cases[] = {
	BENCH_CASE(rcu, KPOOL),
	BENCH_CASE(rcu, KMALLOC),
	{}
};
