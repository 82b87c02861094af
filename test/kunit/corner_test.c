// SPDX-License-Identifier: GPL-2.0-only
/* Where two features meet. */
#include <linux/spinlock.h>

#include "support.h"

static void realloc_in_a_borrowed_buffer_leaves_the_lender_whole(struct kunit *test)
{
	static const size_t sizes[] = { 32, 128 };
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct kpool_arena parent, child;
	void *first, *second;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		kpool_arena_init(&parent, pool);
		kpool_arena_init_buffer(&child, pool, must_bump(test, &parent, 1024), 1024);
		first = must_bump(test, &child, 64);
		second = must_bump(test, &child, 64);
		fill(second, 64, 7);

		first = kpool_arena_realloc(&child, first, 64, sizes[i], GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, first);
		fill(first, sizes[i], 9);
		fill(must_bump(test, &child, 512), 512, 11);
		KUNIT_EXPECT_TRUE(test, filled(second, 64, 7));

		kpool_arena_destroy(&child);
		kpool_arena_destroy(&parent);
	}
}

/* With PROVE_RAW_LOCK_NESTING lockdep sees a lock; elsewhere this checks the contents. */
static void reserved_memory_shrinks_without_a_lock_in_a_debug_pool(struct kunit *test)
{
	static DEFINE_RAW_SPINLOCK(lock);
	void *first, *shrunk;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .flags = KPOOL_DEBUG));

	KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, 256, GFP_KERNEL), 0);
	first = must_bump(test, &arena, 64);
	fill(first, 64, 3);
	must_bump(test, &arena, 64);

	raw_spin_lock_irq(&lock);
	shrunk = kpool_arena_realloc(&arena, first, 64, 32, GFP_NOWAIT);
	raw_spin_unlock_irq(&lock);
	KUNIT_EXPECT_PTR_EQ(test, shrunk, first);
	KUNIT_EXPECT_TRUE(test, filled(first, 32, 3));
}

/* The call would fit an empty pool, so it is refused only after it has taken some blocks. */
static void refused_bulk_leaves_nothing_charged(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = SZ_256K);
	void **objects = scratch(test, 384 * sizeof(*objects));
	void *pinned = must_alloc(test, pool, SZ_128K);

	KUNIT_ASSERT_FALSE(test, kpool_alloc_bulk(pool, 512, GFP_KERNEL, 384, objects));
	KUNIT_EXPECT_GT(test, STAT(pool, bytes_peak), SZ_128K);
	EXPECT_STAT(test, pool, bytes_held, SZ_128K);
	kpool_free(pinned);
}

static void nofail_refuses_what_red_zones_make_impossible(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	gfp_t gfp = GFP_KERNEL | __GFP_NOFAIL | __GFP_THISNODE | __GFP_NOWARN;

	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, opaque(KMALLOC_MAX_SIZE), gfp));
	EXPECT_STAT(test, pool, bytes_held, 0);
}

/* With no reclaim of any kind, so that nothing sets about making a new run of pages. */
#define GFP_AT_HAND	__GFP_NOWARN

/* Leave the kernel no run of KMALLOC_MAX_SIZE bytes, but plenty of shorter ones. */
static void take_longest_runs(struct list_head *taken)
{
	unsigned int i, n, order = get_order(KMALLOC_MAX_SIZE);
	struct page *page;

	for (n = 0;; n++) {
		/* Of every sixteenth run, keep just the first page. */
		page = alloc_pages(n % 16 ? GFP_AT_HAND | __GFP_COMP : GFP_AT_HAND, order);
		if (!page)
			return;
		if (!PageHead(page)) {
			split_page(page, order);
			for (i = 1; i < 1U << order; i++)
				__free_page(page + i);
		}
		list_add(&page->lru, taken);
		cond_resched();
	}
}

static void give_back(struct list_head *taken)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, taken, lru) {
		__free_pages(page, compound_order(page));
		cond_resched();
	}
}

struct peak_race {
	struct kpool *pool;
	atomic_t granted;	/* requests that the kernel was meant to refuse */
};

/* The page allocator could serve either size, so the pool charges both before it asks. */
static void be_refused_or_grow(void *data, unsigned int id)
{
	size_t size = id % 2 ? KMALLOC_MAX_SIZE : 2 * PAGE_SIZE;
	struct peak_race *peak = data;
	unsigned int i;
	void *p;

	for (i = 0; i < VOLUME(20000, 1000); i++) {
		p = kpool_alloc(peak->pool, size, GFP_AT_HAND);
		if (p && id % 2)
			atomic_inc(&peak->granted);
		kpool_free(p);
		cond_resched();
	}
}

static void refused_request_sets_no_peak_for_another_cpu(struct kunit *test)
{
	struct peak_race peak = { .pool = NEW_POOL(test) };
	LIST_HEAD(taken);

	if (totalram_pages() > SZ_2G / PAGE_SIZE)
		kunit_skip(test, "takes most of the memory, so needs a guest of at most 2 GiB");

	take_longest_runs(&taken);
	race(test, be_refused_or_grow, &peak);
	give_back(&taken);
	if (atomic_read(&peak.granted))
		kunit_skip(test, "a run of pages came free during the race");

	KUNIT_EXPECT_GT(test, STAT(peak.pool, failures), 0);
	KUNIT_EXPECT_GT(test, STAT(peak.pool, bytes_peak), 0);
	KUNIT_EXPECT_LE(test, STAT(peak.pool, bytes_peak), RACERS * 2 * PAGE_SIZE);
}

/* An interrupt that finds its list locked frees straight to the block, and writes no link. */
static void init_on_free_clears_the_first_word_too(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct __kpool_pcp __percpu *list = ((struct __kpool_head *)pool)->inline_pcp + 63 / 8;
	struct hoard rest_of_block = {};
	unsigned int i;
	void *p;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");
	p = opaque_ptr(memset(must_alloc(test, pool, 64), 0x5a, 64));
	hoard_add(&rest_of_block, pool, 64, PAGE_SIZE / 64);

	this_cpu_write(list->locked, 1);
	kpool_free(p);
	this_cpu_write(list->locked, 0);

	for (i = 0; i < 64; i++)
		KUNIT_EXPECT_EQ(test, peek(p + i), 0);
	hoard_free(&rest_of_block, SIZE_MAX);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(realloc_in_a_borrowed_buffer_leaves_the_lender_whole),
	KUNIT_CASE(reserved_memory_shrinks_without_a_lock_in_a_debug_pool),
	KUNIT_CASE(refused_bulk_leaves_nothing_charged),
	KUNIT_CASE(nofail_refuses_what_red_zones_make_impossible),
	KUNIT_CASE(refused_request_sets_no_peak_for_another_cpu),
	KUNIT_CASE(init_on_free_clears_the_first_word_too),
	{}
};

KPOOL_SUITE(corner);
