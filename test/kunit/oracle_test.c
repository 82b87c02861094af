// SPDX-License-Identifier: GPL-2.0-only
/*
 * kmalloc as the oracle. Each case runs the same code against kmalloc, a pool and a
 * debug pool. A failure that names kmalloc is a mistake in the case.
 *
 * checkpatch-ignore: COMPLEX_MACRO, as PROBE_CASE() defines functions.
 */
#include <linux/uaccess.h>

#include "family.h"
#include "locked.h"
#include "pages.h"
#include "pressure.h"
#include "transport.h"

/* Define a case, whose body follows and runs once for each heap. */
#define ORACLE_CASE(name)								\
	static void name##_in(struct kunit *test, struct heap *heap);			\
	static void name(struct kunit *test) { for_all_heaps(test, name##_in); }	\
	static void name##_in(struct kunit *test, struct heap *heap)

#define BAD_USER_ADDRESS	((void __user *)-PAGE_SIZE)

ORACLE_CASE(family_agrees_in_a_task)
{
	try_family(test, heap, IN_TASK);
}

ORACLE_CASE(family_agrees_under_a_spinlock)
{
	try_family(test, heap, IN_SPINLOCK);
}

ORACLE_CASE(family_agrees_in_a_softirq)
{
	try_family(test, heap, IN_SOFTIRQ);
}

ORACLE_CASE(family_agrees_in_a_hard_irq)
{
	try_family(test, heap, IN_HARDIRQ);
}

ORACLE_CASE(memdup_user_copies_or_faults)
{
	size_t most = kinds[NR_KINDS - 1];
	void __user *user = map_user_memory(test, most);
	void *p = scratch(test, most);
	unsigned int i;

	fill(p, most, 1);
	KUNIT_ASSERT_FALSE(test, user && copy_to_user(user, p, most));
	EXPECT(test, heap, heap->ops->memdup_user(heap->pool, user, 0) == ZERO_SIZE_PTR, "0 bytes");
	for (i = 0; i < NR_KINDS; i++) {
		p = heap->ops->memdup_user(heap->pool, BAD_USER_ADDRESS, kinds[i]);
		EXPECT(test, heap, p == ERR_PTR(-EFAULT), "%zu bytes", kinds[i]);
		if (!user)
			continue;
		p = heap->ops->memdup_user(heap->pool, user, kinds[i]);
		EXPECT(test, heap, !IS_ERR(p) && filled(p, kinds[i], 1), "%zu bytes", kinds[i]);
		heap->ops->free(IS_ERR(p) ? NULL : p);
	}
}

/* Whether a few objects of @size are aligned, when new and when resized from @from bytes. */
static bool stays_aligned(struct heap *heap, size_t size, size_t from, gfp_t gfp)
{
	size_t align = min_t(size_t, size & -size, PAGE_SIZE);
	bool aligned = true;
	void *p[2], *old;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(p); i++) {
		old = from ? heap->ops->alloc(heap->pool, from, gfp) : NULL;
		p[i] = from ? heap->ops->realloc(heap->pool, old, size, gfp) :
			      heap->ops->alloc(heap->pool, size, gfp);
		aligned &= p[i] && IS_ALIGNED((unsigned long)p[i], align);
		p[i] = p[i] ?: old;
	}
	while (i--)
		heap->ops->free(p[i]);
	return aligned;
}

static void check_alignment(struct kunit *test, struct heap *heap, gfp_t gfp)
{
	size_t unit, size, first = 0;
	unsigned int odd, wrong = 0;

	for (unit = 8; unit <= 4 * PAGE_SIZE; unit *= 2) {
		/* Every kernel aligns a power of two, but krealloc() shrinks in place. */
		for (odd = 1; odd <= (heap->ops->pooled ? 9 : 1); odd += 2) {
			size = odd * unit;
			if (stays_aligned(heap, size, 0, gfp) &&
			    stays_aligned(heap, size, size - 7, gfp) &&
			    (!heap->ops->pooled || stays_aligned(heap, size, size + 8, gfp)))
				continue;
			first = first ?: size;
			wrong++;
		}
	}
	EXPECT(test, heap, !wrong, "%u sizes with %pGg, first %zu", wrong, &gfp, first);
}

ORACLE_CASE(object_is_aligned_as_its_size_is)
{
	check_alignment(test, heap, GFP_KERNEL);
	check_alignment(test, heap, GFP_KERNEL_ACCOUNT);
}

#define DRAWS	24

/* A bit for each of a new block's first objects that lies above the one before it. */
static u32 rises_in_new_block(struct heap *heap, void *cache)
{
	void *p[DRAWS];
	unsigned int i;
	u32 rises = 0;

	heap_shrink(heap);
	for (i = 0; i < DRAWS; i++) {
		p[i] = cache ? heap->ops->cache_alloc(cache, GFP_KERNEL | __GFP_NOFAIL) :
			       heap->ops->alloc(heap->pool, 64, GFP_KERNEL | __GFP_NOFAIL);
		rises = rises << 1 | (i && p[i] > p[i - 1]);
	}
	while (i--)
		cache ? heap->ops->cache_free(cache, p[i]) : heap->ops->free(p[i]);
	return rises;
}

/* By chance, either check fails less than once in ten million runs. */
static void check_order(struct kunit *test, struct heap *heap, void *cache)
{
	const char *source = cache ? "a cache" : "a class";
	u32 first = rises_in_new_block(heap, cache);
	unsigned int round, rises = hweight32(first);

	EXPECT(test, heap, rises > 3 && rises < DRAWS - 4,
	       "%s gives objects in address order: %#x", source, first);
	for (round = 0; round < 6 && rises_in_new_block(heap, cache) == first; round++)
		;
	EXPECT(test, heap, round < 6, "each block of %s has the same order", source);
}

ORACLE_CASE(new_blocks_are_shuffled_if_the_kernels_are)
{
	if (!IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM))
		kunit_skip(test, "needs CONFIG_SLAB_FREELIST_RANDOM");
	/* A debug pool has one object in a block. */
	if (heap->ops->debug)
		return;
	/* The constructor keeps a kmem_cache from merging. kmalloc's own are never new. */
	check_order(test, heap, heap_cache(test, heap, 64, CTOR_CACHE));
	if (heap->ops->pooled)
		check_order(test, heap, NULL);
}

ORACLE_CASE(memory_that_is_reused_is_not_sendpage_ok)
{
	for_all_memory(test, heap, check_sendpage_ok);
}

ORACLE_CASE(peer_gets_what_was_sent_before_the_free)
{
	open_sockets(test);
	for_all_memory(test, heap, check_socket);
	close_sockets();
}

ORACLE_CASE(scatterlist_reaches_an_objects_bytes)
{
	for_all_memory(test, heap, check_scatterlist);
}

ORACLE_CASE(bio_reaches_an_objects_bytes)
{
	if (!IS_ENABLED(CONFIG_BLOCK))
		kunit_skip(test, "needs CONFIG_BLOCK");
	for_all_memory(test, heap, check_bio);
}

ORACLE_CASE(reference_to_a_page_is_harmless_even_past_the_free)
{
	for_all_memory(test, heap, check_references);
}

ORACLE_CASE(memdup_user_refuses_at_once_what_kmalloc_would)
{
	size_t all = totalram_pages() << PAGE_SHIFT;
	const size_t sizes[] = { KMALLOC_MAX_SIZE + 1, all - all / 64, INT_MAX, SIZE_MAX };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *p;

		if (sizes[i] <= KMALLOC_MAX_SIZE)
			continue;
		watch_oom_killer(test);
		p = heap->ops->memdup_user(heap->pool, BAD_USER_ADDRESS, sizes[i]);
		EXPECT(test, heap, !oom_starts().all, "%zu bytes started the OOM killer", sizes[i]);
		EXPECT(test, heap, p == ERR_PTR(-ENOMEM), "%zu bytes gave %pe", sizes[i], p);
	}
	EXPECT(test, heap, !heap->pool || !STAT(heap->pool, bytes_peak), "memory was taken");
}

/* @p is what @call gave for @size, which the machine does not have. */
static void expect_refused(struct kunit *test, struct heap *heap, const char *call, size_t size,
			   void *p)
{
	EXPECT(test, heap, !oom_starts().all, "%s of %zu bytes started the OOM killer", call, size);
	EXPECT(test, heap, !p, "%s of %zu bytes succeeded", call, size);
	heap->ops->free(p);
	watch_oom_killer(test);
}

ORACLE_CASE(size_near_or_above_all_memory_gets_null_and_kills_nothing)
{
	size_t all = totalram_pages() << PAGE_SHIFT;
	const size_t sizes[] = { all - all / 64, all, all + all / 2, SIZE_MAX / 2, SIZE_MAX };
	const struct allocator *ops = heap->ops;
	struct kpool *pool = heap->pool;
	unsigned int i;
	void *p, *old;

	watch_oom_killer(test);
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i];

		expect_refused(test, heap, "alloc", size, ops->alloc(pool, size, QUIET));
		expect_refused(test, heap, "calloc", size, ops->calloc(pool, size / 8, 8, QUIET));
		p = ops->alloc_node(pool, size, QUIET, numa_mem_id());
		expect_refused(test, heap, "alloc_node", size, p);
		p = ops->alloc_bulk(pool, size, QUIET, 1, &p) ? p : NULL;
		expect_refused(test, heap, "alloc_bulk", size, p);

		old = ops->alloc(pool, 40, GFP_KERNEL);
		p = ops->realloc(pool, old, size, QUIET);
		ops->free(p ? NULL : old);
		expect_refused(test, heap, "realloc", size, p);
	}
}

/*
 * Allocate until refused, and free it all. Returns true, and stops early, if an
 * object of up to CHEAP_MAX bytes is vmalloc memory.
 */
static bool exhaust(struct kunit *test, struct heap *heap, size_t size, gfp_t gfp)
{
	void *list = NULL, **p;
	bool mapped = false;

	/* The pool's creation, in the memory that the last heap left fragmented, does not count. */
	oom_starts();
	fragment_memory(test);
	while (!mapped && (p = heap->ops->alloc(heap->pool, size, gfp))) {
		mapped = size <= CHEAP_MAX && is_vmalloc_addr(p);
		*p = list;
		list = p;
	}
	while ((p = list)) {
		list = *p;
		heap->ops->free(p);
	}
	heap_shrink(heap);
	return mapped;
}

ORACLE_CASE(costly_request_fails_rather_than_start_the_oom_killer)
{
	const size_t sizes[] = { CHEAP_MAX + 1, 32 * CHEAP_MAX, VMALLOC_BYTES };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		exhaust(test, heap, sizes[i], QUIET);
		/* Others may run out meanwhile, as they may when kmalloc has taken the rest. */
		EXPECT(test, heap, !oom_starts().own, "%zu bytes started the OOM killer", sizes[i]);
	}
}

/* Single pages are left when the runs are gone, and the answer must be NULL all the same. */
ORACLE_CASE(object_up_to_the_costly_order_is_physically_contiguous)
{
	const size_t sizes[] = { PAGE_SIZE + 1, 3 * PAGE_SIZE, CHEAP_MAX - 8, CHEAP_MAX };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		bool mapped = exhaust(test, heap, sizes[i], QUIET | __GFP_NORETRY);

		oom_starts();
		EXPECT(test, heap, !mapped, "%zu bytes came from vmalloc", sizes[i]);
	}
}

static void free_wakes_arms_and_queues_nothing(struct kunit *test)
{
	for_all_heaps(test, check_quiet_frees);
}

static void allocation_that_may_not_wake_kswapd_wakes_nothing(struct kunit *test)
{
	for_all_heaps(test, check_quiet_allocations);
}

static void free_by_rcu_under_a_raw_spinlock_allocates_nothing(struct kunit *test)
{
	for_all_heaps(test, check_raw_lock);
}

static void atomic_allocation_frees_no_large_object_that_waited_for_rcu(struct kunit *test)
{
	for_all_heaps(test, check_brief_allocations);
}

static void probe_inside_a_free_may_allocate_and_free(struct kunit *test)
{
	for_all_heaps(test, check_probe_in_a_free);
}

#define PROBE_CASE(name, event) ORACLE_CASE(name) { check_probe(test, heap, event); }

PROBE_CASE(frees_return_from_a_probe_on_sched_switch, SCHED_SWITCH)
PROBE_CASE(frees_return_from_a_probe_on_sched_waking, SCHED_WAKING)
PROBE_CASE(frees_return_from_a_probe_on_timer_start, TIMER_START)
PROBE_CASE(frees_return_from_a_probe_on_hrtimer_start, HRTIMER_START)
PROBE_CASE(frees_return_from_a_probe_on_queue_work, QUEUE_WORK)
PROBE_CASE(frees_return_from_a_probe_on_rcu_callback, RCU_CALLBACK)
PROBE_CASE(frees_return_from_a_probe_on_rcu_utilization, RCU_UTILIZATION)

static struct kunit_case cases[] = {
	KUNIT_CASE(family_agrees_in_a_task),
	KUNIT_CASE(family_agrees_under_a_spinlock),
	KUNIT_CASE(family_agrees_in_a_softirq),
	KUNIT_CASE(family_agrees_in_a_hard_irq),
	KUNIT_CASE(memdup_user_copies_or_faults),
	KUNIT_CASE(object_is_aligned_as_its_size_is),
	KUNIT_CASE(new_blocks_are_shuffled_if_the_kernels_are),
	KUNIT_CASE(memory_that_is_reused_is_not_sendpage_ok),
	KUNIT_CASE(peer_gets_what_was_sent_before_the_free),
	KUNIT_CASE(scatterlist_reaches_an_objects_bytes),
	KUNIT_CASE(bio_reaches_an_objects_bytes),
	KUNIT_CASE(reference_to_a_page_is_harmless_even_past_the_free),
	KUNIT_CASE(memdup_user_refuses_at_once_what_kmalloc_would),
	KUNIT_CASE(size_near_or_above_all_memory_gets_null_and_kills_nothing),
	KUNIT_CASE(costly_request_fails_rather_than_start_the_oom_killer),
	KUNIT_CASE(object_up_to_the_costly_order_is_physically_contiguous),
	KUNIT_CASE(free_wakes_arms_and_queues_nothing),
	KUNIT_CASE(allocation_that_may_not_wake_kswapd_wakes_nothing),
	KUNIT_CASE(free_by_rcu_under_a_raw_spinlock_allocates_nothing),
	KUNIT_CASE(atomic_allocation_frees_no_large_object_that_waited_for_rcu),
	/* These are last, because a fault here hangs the machine. */
	KUNIT_CASE(probe_inside_a_free_may_allocate_and_free),
	KUNIT_CASE(frees_return_from_a_probe_on_sched_switch),
	KUNIT_CASE(frees_return_from_a_probe_on_sched_waking),
	KUNIT_CASE(frees_return_from_a_probe_on_timer_start),
	KUNIT_CASE(frees_return_from_a_probe_on_hrtimer_start),
	KUNIT_CASE(frees_return_from_a_probe_on_queue_work),
	KUNIT_CASE(frees_return_from_a_probe_on_rcu_callback),
	KUNIT_CASE(frees_return_from_a_probe_on_rcu_utilization),
	{}
};

/* Undo what a case may have left, even one that ended early. */
static void oracle_exit(struct kunit *test)
{
	end_pressure();
	detach_probes();
	close_sockets();
	close_heaps(test);
	fixture_exit(test);
}

static struct kunit_suite oracle_suite = {
	.name = "kpool_oracle",
	.init = fixture_init,
	.exit = oracle_exit,
	.test_cases = cases,
};

kunit_test_suite(oracle_suite);
