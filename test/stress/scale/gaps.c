// SPDX-License-Identifier: GPL-2.0-only
/* The longest time with interrupts off, which is how late a fast timer's interrupt comes. */
#include "scale.h"

#define GAP_OBJECT	1024
#define PERIOD_NS	5000

enum { POOL, BARE };

static struct hrtimer timer;
static u64 latest;

static enum hrtimer_restart tick(struct hrtimer *self)
{
	latest = max_t(s64, latest, ktime_sub(ktime_get(), hrtimer_get_expires(self)));
	hrtimer_forward_now(self, PERIOD_NS);
	return HRTIMER_RESTART;
}

static void watch(void)
{
	latest = 0;
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

/* How late the timer has been since watch(): the longest gap, to within a period. */
static u64 longest_gap(void)
{
	hrtimer_cancel(&timer);
	return latest;
}

static u64 gap_in_stats(struct kpool *pool)
{
	struct kpool_stats stats;
	unsigned int i;

	watch();
	for (i = 0; i < 100; i++)
		kpool_get_stats(pool, &stats);
	return longest_gap();
}

static u64 gap_in_shrink(struct kpool *pool)
{
	watch();
	kpool_shrink(pool);
	return longest_gap();
}

static u64 gap_in_frees(void **objects, unsigned long first, unsigned long count)
{
	unsigned long i;

	watch();
	for (i = first; i < count; i += 2)
		kpool_free(objects[i]);
	return longest_gap();
}

/* Measure a pool of @mib when it is full, when every block is half used, and when it is empty. */
static int pool_gaps(struct kpool *pool, unsigned long mib)
{
	unsigned long count = mib * (SZ_1M / GAP_OBJECT);
	void **objects = kvcalloc(count, sizeof(*objects), GFP_KERNEL);
	u64 stats = 0, shrink = 0, frees = 0;
	unsigned int phase;

	if (!objects || !kpool_alloc_bulk(pool, GAP_OBJECT, GFP_KERNEL, count, objects)) {
		kvfree(objects);
		return -ENOMEM;
	}
	for (phase = 0; phase < 3; phase++) {
		u64 gap = phase ? gap_in_frees(objects, phase - 1, count) : 0;

		frees = max(frees, gap);
		gap = gap_in_stats(pool);
		stats = max(stats, gap);
		gap = gap_in_shrink(pool);
		shrink = max(shrink, gap);
	}
	kvfree(objects);
	report("frees %llu stats %llu shrink %llu", frees, stats, shrink);
	return 0;
}

/* The same frees without kpool: the page allocator drains its own lists with interrupts off. */
static int bare_gap(unsigned long mib)
{
	struct page *page, *next;
	unsigned long left;
	LIST_HEAD(pages);

	for (left = mib * (SZ_1M / PAGE_SIZE); left && (page = alloc_page(GFP_KERNEL)); left--)
		list_add_tail(&page->lru, &pages);

	watch();
	list_for_each_entry_safe(page, next, &pages, lru)
		__free_page(page);
	report("frees %llu", longest_gap());
	return left ? -ENOMEM : 0;
}

static int measure_gaps(unsigned int variant, unsigned long mib)
{
	struct kpool *pool;
	int err;

	if (variant == BARE)
		return bare_gap(mib);
	pool = kpool_create("gaps", NULL);
	err = PTR_ERR_OR_ZERO(pool) ?: pool_gaps(pool, mib);
	kpool_destroy(pool);
	return err;
}

const struct subject gaps_subject = { "gaps", measure_gaps, { "pool", "bare" } };

/* Show that the timer sees a gap of @ns. */
static int plant_gap(unsigned int variant, unsigned long ns)
{
	u64 until = ktime_get_ns() + ns;

	watch();
	local_irq_disable();
	while (ktime_get_ns() < until)
		barrier();
	local_irq_enable();
	udelay(2 * PERIOD_NS / NSEC_PER_USEC);
	report("seen %llu", longest_gap());
	return 0;
}

const struct subject timer_subject = { "timer", plant_gap, { "planted" } };
