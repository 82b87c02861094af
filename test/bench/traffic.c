// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing on another CPU, in its hardest form: half of the CPUs only allocate,
 * and the other half only free. They take turns, so this counts work and
 * locks, and sees no contention.
 */
#include <linux/cpu.h>
#include <linux/kprobes.h>
#include <linux/workqueue.h>

#include "bench.h"
#include "compat.h"

#define BENCH_PARCEL	250

static struct task_struct *counted;
static unsigned long locks, trylocks;

static __always_inline long turn(struct bench *b, enum bench_peer peer, bool freeing)
{
	void **slot, **end = b->objects + BENCH_PARCEL;
	struct kpool *pool = b->pool;

	bench_start(b);
	WRITE_ONCE(counted, current);
	for (slot = b->objects; slot != end; slot++) {
		if (freeing)
			bench_free(b, pool, peer, *slot, BENCH_SIZE);
		else
			*slot = bench_alloc(b, pool, peer, BENCH_SIZE, GFP_KERNEL);
	}
	WRITE_ONCE(counted, NULL);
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

/*
 * Leave out the locks of interrupts. in_task() cannot tell, since x86 enters a
 * probe that is a breakpoint as an NMI, which adds one level of hard interrupt.
 */
static bool is_counted(void)
{
	return current == READ_ONCE(counted) && !in_serving_softirq() &&
	       hardirq_count() == (in_nmi() ? HARDIRQ_OFFSET : 0);
}

static int count_lock(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_counted())
		locks++;
	return 0;
}

static int count_trylock(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_counted())
		trylocks++;
	return 0;
}

/* Where locks are inlined or compiled out, a count of 0 would mean nothing. */
static bool probes_see_locks(void)
{
	static DEFINE_SPINLOCK(lock);

	locks = 0;
	WRITE_ONCE(counted, current);
	spin_lock(&lock);
	spin_unlock(&lock);
	WRITE_ONCE(counted, NULL);
	return locks;
}

/* Here an operation is one allocation or one free. */
static void report_locks(struct bench *b, enum bench_peer peer, const char *name)
{
	unsigned long pairs;

	traffic(b, peer);
	locks = 0;
	trylocks = 0;
	pairs = traffic(b, peer);
	bench_report("locks", name, locks * 1000ULL, 2 * pairs, "per_1000_operations");
	bench_report("trylocks", name, trylocks * 1000ULL, 2 * pairs, "per_1000_operations");
}

/*
 * Count every spinlock that either allocator takes, the page allocator's
 * included. Trylocks are counted apart, since no CPU waits in one.
 */
int bench_locks(struct bench *b)
{
	static struct kprobe probes[] = {
		{ .symbol_name = "_raw_spin_lock", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_irqsave", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_irq", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_bh", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_trylock", .pre_handler = count_trylock },
		/* Only newer kernels have this one, so it comes last. */
		{ .symbol_name = "_raw_spin_lock_irq_disable", .pre_handler = count_lock },
	};
	unsigned int n;
	int err;

	for (n = 0; n < ARRAY_SIZE(probes); n++) {
		err = register_kprobe(&probes[n]);
		if (err)
			break;
	}
	if (err == -ENOENT && n == ARRAY_SIZE(probes) - 1)
		err = 0;
	if (!err && !probes_see_locks())
		err = -EOPNOTSUPP;
	if (!err) {
		report_locks(b, KPOOL, "KPOOL");
		report_locks(b, KMALLOC, "KMALLOC");
	}
	while (n--)
		unregister_kprobe(&probes[n]);
	return err;
}
