// SPDX-License-Identifier: GPL-2.0-only
/*
 * The locks of a table's life: every CPU in turn adds objects of 8 to 71 bytes,
 * and then one owner drops them all. The pool is new, so each block comes from
 * the page allocator.
 */
#include <linux/cpu.h>
#include <linux/workqueue.h>

#include "bench.h"
#include "compat.h"

struct table {
	struct bench *b;
	struct kpool_shared_arena *arena;	/* or NULL, for kmalloc */
	unsigned int count;
};

static long add_parcel(void *data)
{
	struct table *table = data;
	struct bench *b = table->b;
	unsigned int i;

	bench_count_locks(true);
	for (i = table->count; i < table->count + BENCH_PARCEL; i++) {
		size_t size = b->draws[i % BENCH_DRAWS].tiny;

		if (table->arena)
			bench_touch(b, kpool_shared_arena_alloc(table->arena, size, GFP_KERNEL));
		else
			b->objects[i] = bench_touch(b, kmalloc(size, GFP_KERNEL));
	}
	bench_count_locks(false);
	table->count = i;
	return 0;
}

static void fill(struct table *table)
{
	unsigned int i, parcels = min_t(unsigned int, table->b->ops, BENCH_MAX_LIVE) / BENCH_PARCEL;

	cpus_read_lock();
	for (i = 0; i < parcels; i++)
		work_on_cpu(cpumask_nth(i % num_online_cpus(), cpu_online_mask), add_parcel, table);
	cpus_read_unlock();
}

static void drop(struct table *table)
{
	unsigned int i;

	bench_count_locks(true);
	if (table->arena)
		kpool_shared_arena_destroy(table->arena);
	else
		for (i = 0; i < table->count; i++)
			kfree(table->b->objects[i]);
	bench_count_locks(false);
}

void bench_fill_locks(struct bench *b, enum bench_peer peer, const char *name)
{
	struct kpool *pool = bench_create_pool(b, NULL);
	struct table table = { .b = b };

	if (!pool)
		return;
	bench_reset_locks();
	bench_count_locks(true);
	table.arena = peer == ARENA_SHARED ? kpool_shared_arena_create(pool) : NULL;
	bench_count_locks(false);
	if (IS_ERR(table.arena)) {
		b->failed = true;
	} else {
		fill(&table);
		drop(&table);
		bench_report_locks("locks_fill", name, table.count, "per_1000_allocations");
	}
	kpool_destroy(pool);
}
