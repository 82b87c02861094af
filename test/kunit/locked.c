// SPDX-License-Identifier: GPL-2.0-only
/* What must hold when a call is made under the locks of the scheduler, timers or RCU. */
#include <linux/debug_locks.h>
#include <linux/delay.h>

#include "batch.h"
#include "locked.h"

/* Lockdep turns itself off at its first report. */
static void expect_no_splat(struct kunit *test, struct batch *batch, bool was_checking)
{
	EXPECT(test, batch->heap, debug_locks || !was_checking, "%s: lockdep complained",
	       free_way_names[batch->way]);
}

/* A batch whose frees find nothing cached. */
static struct batch *cold_batch(struct kunit *test, struct heap *heap, enum free_way way,
				enum shapes which)
{
	struct batch *batch = new_batch(test, heap, way, which);

	heap_shrink(heap);
	return batch;
}

static void need_probes(struct kunit *test, unsigned long events)
{
	if (!attach_probes(test, events))
		kunit_skip(test, "needs tracepoints that this kernel lacks");
}

/* Longer than a pool's timer takes to run out. */
#define TRIM_MSECS	3500

void check_quiet_frees(struct kunit *test, struct heap *heap)
{
	struct batch *batches[NR_FREE_WAYS] = {};
	enum free_way way;
	const char *seen;

	need_probes(test, HANDOVERS);
	for (way = 0; way < NR_FREE_WAYS && heap_has_way(heap, way); way++) {
		/* kfree_rcu() arms a timer, and a type-safe slab goes back by call_rcu(). */
		if (!heap->ops->pooled && (way == BY_RCU || way == BY_TYPESAFE_CACHE))
			continue;
		if (IS_ENABLED(CONFIG_PREEMPT_RT) && way != BY_RCU)
			continue;
		batches[way] = cold_batch(test, open_heap(test, heap->ops), way, ALL_SHAPES);
	}
	/* A shrink leaves the timer running. A debug pool's allocations do not start it. */
	if (heap->pool && !heap->ops->debug)
		msleep(TRIM_MSECS);
	for (way = 0; way < NR_FREE_WAYS; way++) {
		seen = batches[way] ? events_in(free_batch, batches[way]) : NULL;
		EXPECT(test, heap, !seen, "%s: %s", free_way_names[way], seen);
	}
}

struct grab {
	struct heap *heap;
	void *cache;	/* or NULL */
	size_t size;
	gfp_t gfp;
	unsigned int count;
	void *objects[48];
};

/* Allocate by each call in turn, until one is refused. */
static void grab_objects(void *data)
{
	struct grab *g = data;
	const struct allocator *ops = g->heap->ops;
	struct kpool *pool = g->heap->pool;
	void *p;

	for (g->count = 0; g->count < ARRAY_SIZE(g->objects); g->objects[g->count++] = p) {
		if (g->cache)
			p = ops->cache_alloc(g->cache, g->gfp);
		else if (g->count % 4 == 0)
			p = ops->alloc(pool, g->size, g->gfp);
		else if (g->count % 4 == 1)
			p = ops->alloc_node(pool, g->size, g->gfp, numa_mem_id());
		else if (g->count % 4 == 2)
			p = ops->realloc(pool, NULL, g->size, g->gfp);
		else if (!ops->alloc_bulk(pool, g->size, g->gfp, 1, &p))
			p = NULL;
		if (!p)
			break;
	}
}

static void drop_objects(struct grab *g)
{
	while (g->count--)
		g->cache ? g->heap->ops->cache_free(g->cache, g->objects[g->count]) :
			   g->heap->ops->free(g->objects[g->count]);
}

static void check_quiet_grab(struct kunit *test, struct heap *heap, size_t size, gfp_t gfp,
			     void *cache)
{
	struct grab g = { heap, cache, size, gfp | __GFP_NOWARN };
	struct hoard cached = {}, rest = {};
	const char *seen;

	heap_shrink(heap);
	seen = events_in(grab_objects, &g);
	EXPECT(test, heap, !seen, "%zu bytes, %pGg: %s", size, &gfp, seen);
	EXPECT(test, heap, g.count == ARRAY_SIZE(g.objects), "%zu bytes were refused", size);
	drop_objects(&g);
	if (!heap->pool)
		return;

	/* Fill the pool to a limit, but for some memory that another CPU has cached. */
	KUNIT_ASSERT_EQ(test, kpool_set_limit(heap->pool, 32 * PAGE_SIZE), 0);
	move_to(nth_cpu(1));
	hoard_add(&cached, heap->pool, 1000, 1);
	hoard_add(&rest, heap->pool, PAGE_SIZE / 2, SIZE_MAX);
	hoard_add(&rest, heap->pool, 8, SIZE_MAX);
	hoard_free(&cached, 1);
	move_to(nth_cpu(0));
	seen = events_in(grab_objects, &g);
	EXPECT(test, heap, !seen, "%zu bytes at the limit, %pGg: %s", size, &gfp, seen);
	EXPECT(test, heap, g.count < ARRAY_SIZE(g.objects), "%zu bytes met no limit", size);
	drop_objects(&g);
	hoard_free(&rest, SIZE_MAX);
	KUNIT_ASSERT_EQ(test, kpool_set_limit(heap->pool, 0), 0);
}

void check_quiet_allocations(struct kunit *test, struct heap *heap)
{
	unsigned int i;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT cannot allocate with interrupts off");
	need_probes(test, HANDOVERS);
	for (i = 0; i < NR_KINDS; i++)
		check_quiet_grab(test, heap, kinds[i], i % 2 ? __GFP_HIGH : 0, NULL);
	check_quiet_grab(test, heap, 200, __GFP_ACCOUNT, NULL);
	check_quiet_grab(test, heap, 200, 0, heap_cache(test, heap, 200, TYPESAFE_CACHE));
}

static void grab_one(void *data)
{
	struct grab *g = data;

	g->objects[0] = g->heap->ops->alloc(g->heap->pool, g->size, g->gfp);
}

/* Accounted memory is never cached, so each free of a large object shows as pages freed. */
void check_brief_allocations(struct kunit *test, struct heap *heap)
{
	struct grab g = { heap, NULL, 24, GFP_ATOMIC | __GFP_ACCOUNT };
	const char *seen = NULL;
	unsigned int round;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT cannot allocate with interrupts off");
	need_probes(test, BIT(PAGE_FREE));
	for (round = 0; round < 40 && !seen; round++) {
		heap->ops->free_rcu(heap->ops->alloc(heap->pool, SZ_512K, GFP_KERNEL_ACCOUNT));
		usleep_range(2000, 3000);
		seen = events_in(grab_one, &g);
		heap->ops->free(g.objects[0]);
	}
	EXPECT(test, heap, !seen, "%s", seen);
}

static void free_under_raw_lock(void *batch)
{
	static DEFINE_RAW_SPINLOCK(lock);

	raw_spin_lock(&lock);
	free_batch(batch);
	raw_spin_unlock(&lock);
}

/* The pool is new, so it has seen no call site. */
void check_raw_lock(struct kunit *test, struct heap *heap)
{
	struct batch *batch = cold_batch(test, heap, BY_RCU, ALL_SHAPES);
	bool checking = debug_locks;
	const char *seen;

	attach_probes(test, ALLOCATIONS);
	seen = events_in(free_under_raw_lock, batch);
	/* A kernel that has sheaves may try to allocate one. */
	EXPECT(test, heap, !seen || !heap->ops->pooled, "%s", seen);
	expect_no_splat(test, batch, checking);
}

static void free_in_probe(struct kunit *test, struct heap *heap, enum event event,
			  enum free_way way, enum shapes which)
{
	/* kfree_rcu() starts timers and may call call_rcu(), so it needs their locks. */
	bool kfree_rcu_may = event == SCHED_SWITCH || event == SCHED_WAKING ||
			     event == RCU_UTILIZATION;
	bool checking = debug_locks;
	struct batch *batch;

	if (way != BY_RCU && !CAN_NEST_SPINLOCKS)
		return;
	if (!heap->ops->pooled && (way == BY_TYPESAFE_CACHE || (way == BY_RCU && !kfree_rcu_may)))
		return;
	batch = cold_batch(test, heap, way, which);
	KUNIT_ASSERT_TRUE(test, run_in_probe(event, way != BY_RCU, free_batch, batch));
	expect_no_splat(test, batch, checking);
}

void check_probe(struct kunit *test, struct heap *heap, enum event event)
{
	enum free_way way;

	need_probes(test, BIT(event));
	/* The pool is new, so this free is the one that has its timer started. */
	free_in_probe(test, heap, event, BY_FREE, ONLY_PAGES);
	for (way = 0; way < NR_FREE_WAYS && heap_has_way(heap, way); way++)
		free_in_probe(test, heap, event, way,
			      way == BY_RCU || way == BY_FREE ? ALL_SHAPES : NO_VMALLOC);
}

struct reentry {
	struct heap *heap;
	void *objects[72];	/* of 1 MiB, which is more than all pools may keep idle */
};

static void free_all(void *data)
{
	struct reentry *reentry = data;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(reentry->objects); i++)
		reentry->heap->ops->free(reentry->objects[i]);
}

/* No CPU caches this size, so a pool needs the lock that the outer free has just used. */
static void reenter(void *data)
{
	struct heap *heap = ((struct reentry *)data)->heap;

	heap->ops->free(heap->ops->alloc(heap->pool, 10 * PAGE_SIZE, __GFP_HIGH | __GFP_NOWARN));
}

void check_probe_in_a_free(struct kunit *test, struct heap *heap)
{
	struct reentry *reentry = scratch(test, sizeof(*reentry));
	bool checking = debug_locks;
	unsigned int i;

	if (!CAN_NEST_SPINLOCKS)
		kunit_skip(test, "this kernel cannot allocate in a probe");
	need_probes(test, BIT(SEND_IPI));
	reentry->heap = heap;
	for (i = 0; i < ARRAY_SIZE(reentry->objects); i++) {
		reentry->objects[i] = heap->ops->alloc(heap->pool, SZ_1M, QUIET);
		EXPECT(test, heap, reentry->objects[i], "object %u was refused", i);
	}
	run_at_each(SEND_IPI, free_all, reenter, reentry);
	EXPECT(test, heap, debug_locks || !checking, "lockdep %s", "complained");
}
