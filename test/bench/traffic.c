// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing on another CPU, in its hardest form: half of the CPUs only allocate,
 * and the other half only free. They take turns, so this counts work and
 * locks, and sees no contention.
 */
#include <linux/cpu.h>
#include <linux/workqueue.h>

#include "bench.h"
#include "compat.h"

static __always_inline long turn(struct bench *b, enum bench_peer peer, bool freeing)
{
	void **slot, **end = b->objects + BENCH_PARCEL;
	struct kpool *pool = b->pool;

	bench_start(b);
	bench_count_locks(true);
	for (slot = b->objects; slot != end; slot++) {
		if (freeing)
			bench_free(b, pool, peer, *slot, BENCH_SIZE);
		else
			*slot = bench_alloc(b, pool, peer, BENCH_SIZE, GFP_KERNEL);
	}
	bench_count_locks(false);
	bench_stop(b);
	return 0;
}

static long kpool_produce(void *b)
{
	return turn(b, KPOOL, false);
}

static long kpool_consume(void *b)
{
	return turn(b, KPOOL, true);
}

static long kmalloc_produce(void *b)
{
	return turn(b, KMALLOC, false);
}

static long kmalloc_consume(void *b)
{
	return turn(b, KMALLOC, true);
}

static unsigned long traffic(struct bench *b, enum bench_peer peer)
{
	unsigned int i, parcels = DIV_ROUND_UP(b->ops, BENCH_PARCEL);

	cpus_read_lock();
	for (i = 0; i < parcels; i++) {
		work_on_cpu(cpumask_nth(2 * i % num_online_cpus(), cpu_online_mask),
			    peer == KPOOL ? kpool_produce : kmalloc_produce, b);
		work_on_cpu(cpumask_nth((2 * i + 1) % num_online_cpus(), cpu_online_mask),
			    peer == KPOOL ? kpool_consume : kmalloc_consume, b);
	}
	cpus_read_unlock();
	return parcels * BENCH_PARCEL;
}

static unsigned long remote(struct bench *b, enum bench_peer peer)
{
	return num_online_cpus() > 1 ? traffic(b, peer) : 0;
}

BENCH_INSTANCE(remote, KPOOL)
BENCH_INSTANCE(remote, KMALLOC)

const struct bench_case bench_traffic_cases[] = {
	BENCH_CASE(remote, KPOOL),
	BENCH_CASE(remote, KMALLOC),
	{}
};

/* Here an operation is one allocation or one free. */
void bench_traffic_locks(struct bench *b, enum bench_peer peer, const char *name)
{
	traffic(b, peer);
	bench_reset_locks();
	bench_report_locks("locks", name, 2 * traffic(b, peer), "per_1000_operations");
}
