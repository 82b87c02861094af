// SPDX-License-Identifier: GPL-2.0-only
/* What a million objects of 8 to 256 bytes cost the kernel, counted in its free pages. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "bench.h"
#include "compat.h"

#define BENCH_MANY	1000000

struct object {
	void *p;
	size_t size;
};

/* The pages on per-CPU lists are free too, though the zones do not count them. */
static s64 free_bytes(void)
{
	s64 pages = 0;
	int node, cpu, i;

	for_each_online_node(node) {
		for (i = 0; i < MAX_NR_ZONES; i++) {
			struct zone *zone = &NODE_DATA(node)->node_zones[i];

			if (!populated_zone(zone))
				continue;
			pages += zone_page_state_snapshot(zone, NR_FREE_PAGES);
			for_each_online_cpu(cpu)
				pages += pages_on_cpu(zone, cpu);
		}
	}
	return pages * PAGE_SIZE;
}

static void report(struct bench *b, enum bench_peer peer, const char *workload, s64 before,
		   u64 asked)
{
	struct kpool_stats stats;

	bench_report(workload, peer == KPOOL ? "KPOOL" : "KMALLOC", max(before - free_bytes(), 0LL),
		     asked, "times_asked");
	if (peer == KPOOL) {
		kpool_get_stats(b->pool, &stats);
		bench_report(workload, "BYTES_HELD", stats.bytes_held, asked, "times_asked");
	}
}

static void measure(struct bench *b, enum bench_peer peer, struct object *objects)
{
	struct object *object, *end = objects + BENCH_MANY;
	struct rnd_state random;
	u64 asked = 0;
	s64 before;

	prandom_seed_state(&random, 1);
	kpool_shrink(b->pool);
	before = free_bytes();

	for (object = objects; object != end; object++) {
		object->size = 8 + prandom_u32_state(&random) % 249;
		object->p = bench_alloc(b, b->pool, peer, object->size, GFP_KERNEL);
		asked += object->size;
		cond_resched();
	}
	report(b, peer, "memory_full", before, asked);

	for (object = objects; object != end; object++) {
		if (prandom_u32_state(&random) % 10) {
			bench_free(b, b->pool, peer, object->p, 0);
			object->p = NULL;
			asked -= object->size;
		}
		cond_resched();
	}
	report(b, peer, "memory_tenth", before, asked);

	for (object = objects; object != end; object++) {
		bench_free(b, b->pool, peer, object->p, 0);
		cond_resched();
	}
}

int bench_density(struct bench *b)
{
	struct object *objects = vmalloc(array_size(BENCH_MANY, sizeof(*objects)));

	if (!objects)
		return -ENOMEM;
	measure(b, KPOOL, objects);
	measure(b, KMALLOC, objects);
	vfree(objects);
	return 0;
}
