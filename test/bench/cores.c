// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two CPUs at once, in real time. In "cores_apart_SIZE" each allocates 500 objects
 * and frees them, over and over. In "cores_oneway_SIZE" the second frees what the first
 * allocates. An operation is one allocation and its free, by one CPU or the pair.
 */
#include <linux/workqueue.h>

#include "bench.h"

#define BENCH_HELD	500
#define BENCH_PARCELS	4
#define BENCH_IN_PARCEL	(BENCH_HELD / BENCH_PARCELS)

static const unsigned int sizes[] = { BENCH_SIZE, 1100, 6000, 20000 };

struct core {
	struct work_struct work;
	struct bench *b;
	enum bench_peer peer;
	bool one_way;
	unsigned int parcels;	/* that it has filled or emptied; the other CPU reads this */
	void *objects[BENCH_HELD];
} ____cacheline_aligned;

static struct core cores[2];
static atomic_t arrived;

static unsigned int passes(const struct bench *b)
{
	return DIV_ROUND_UP(b->ops, BENCH_HELD * DIV_ROUND_UP(b->size, SZ_4K));
}

static __always_inline void fill(struct bench *b, enum bench_peer peer, void **slot, unsigned int n)
{
	struct kpool *pool = b->pool;
	size_t size = b->size;

	while (n--)
		*slot++ = bench_alloc(b, pool, peer, size, GFP_KERNEL);
}

static __always_inline void empty(struct bench *b, enum bench_peer peer, void **slot,
				  unsigned int n)
{
	while (n--)
		bench_free(b, NULL, peer, *slot++, 0);
}

static __always_inline void one_way(struct core *core, enum bench_peer peer)
{
	unsigned int i, total = passes(core->b) * BENCH_PARCELS;
	bool fills = core == cores;

	for (i = 0; i < total; i++) {
		void **parcel = cores->objects + i % BENCH_PARCELS * BENCH_IN_PARCEL;

		/* Pairs with the other CPU's release. */
		while (smp_load_acquire(&cores[fills].parcels) + fills * BENCH_PARCELS <= i)
			cpu_relax();
		if (fills)
			fill(core->b, peer, parcel, BENCH_IN_PARCEL);
		else
			empty(core->b, peer, parcel, BENCH_IN_PARCEL);
		/* Pairs with the other CPU's acquire. */
		smp_store_release(&core->parcels, i + 1);
	}
}

static __always_inline void play(struct core *core, enum bench_peer peer)
{
	unsigned int i;

	if (core->one_way) {
		one_way(core, peer);
		return;
	}
	for (i = passes(core->b); i; i--) {
		fill(core->b, peer, core->objects, BENCH_HELD);
		empty(core->b, peer, core->objects, BENCH_HELD);
	}
}

/* The clock runs from when both CPUs are here until both have finished. */
static void work_fn(struct work_struct *work)
{
	struct core *core = container_of(work, struct core, work);

	if (atomic_inc_return(&arrived) == 2)
		bench_start(core->b);
	while (atomic_read(&arrived) < 2)
		cpu_relax();
	if (core->peer == KPOOL)
		play(core, KPOOL);
	else
		play(core, KMALLOC);
	if (atomic_inc_return(&arrived) == 4)
		bench_stop(core->b);
}

static unsigned long both(struct bench *b, enum bench_peer peer, bool is_one_way)
{
	int i, cpu = -1;

	atomic_set(&arrived, 0);
	for (i = 0; i < 2; i++) {
		cores[i].b = b;
		cores[i].peer = peer;
		cores[i].one_way = is_one_way;
		cores[i].parcels = 0;
		INIT_WORK(&cores[i].work, work_fn);
	}
	/* Or the first could take this CPU, and wait for a second that is never queued. */
	preempt_disable();
	for (i = 0; i < 2; i++) {
		cpu = cpumask_next(cpu, cpu_online_mask);
		schedule_work_on(cpu, &cores[i].work);
	}
	preempt_enable();
	for (i = 0; i < 2; i++)
		flush_work(&cores[i].work);
	return passes(b) * BENCH_HELD;
}

static unsigned long apart(struct bench *b, enum bench_peer peer)
{
	return both(b, peer, false);
}

static unsigned long oneway(struct bench *b, enum bench_peer peer)
{
	return both(b, peer, true);
}

BENCH_INSTANCE(apart, KPOOL)
BENCH_INSTANCE(apart, KMALLOC)
BENCH_INSTANCE(oneway, KPOOL)
BENCH_INSTANCE(oneway, KMALLOC)

void bench_cores(struct bench *b)
{
	char names[2][32];
	const struct bench_case cases[] = {
		{ names[0], "KPOOL", apart_KPOOL },
		{ names[0], "KMALLOC", apart_KMALLOC },
		{ names[1], "KPOOL", oneway_KPOOL },
		{ names[1], "KMALLOC", oneway_KMALLOC },
		{}
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes) && num_online_cpus() > 1; i++) {
		b->size = sizes[i];
		snprintf(names[0], sizeof(names[0]), "cores_apart_%zu", b->size);
		snprintf(names[1], sizeof(names[1]), "cores_oneway_%zu", b->size);
		bench_time_in_new_pool(b, cases);
	}
}
