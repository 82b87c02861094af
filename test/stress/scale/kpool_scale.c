// SPDX-License-Identifier: GPL-2.0-only
/*
 * How kpool's costs grow with a pool. For one CPU under QEMU's -icount, where a
 * nanosecond is an instruction. The script compares the lines that this logs.
 */
#define pr_fmt(fmt) "scale: " fmt

#include <kpool.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "../command.h"

#define REPLACEMENTS	200000
#define GAP_OBJECT	1024
#define PERIOD_NS	5000

static struct kpool *pool;
static struct hrtimer timer;
static u64 latest;

/* Replace random objects among @live ones of 8 to 256 bytes. */
static int cost(unsigned long live)
{
	void **objects = kvcalloc(live, sizeof(*objects), GFP_KERNEL);
	u64 began, filled, replaced, counted, asked = 0;
	struct kpool_stats stats;
	struct rnd_state random;
	unsigned long i;

	if (!objects || !live)
		return -ENOMEM;
	prandom_seed_state(&random, 1);

	began = ktime_get_ns();
	for (i = 0; i < live; i++) {
		size_t size = 8 + prandom_u32_state(&random) % 249;

		objects[i] = kpool_alloc(pool, size, GFP_KERNEL);
		asked += size;
	}
	filled = ktime_get_ns();
	for (i = 0; i < REPLACEMENTS; i++) {
		void **object = &objects[prandom_u32_state(&random) % live];

		kpool_free(*object);
		*object = kpool_alloc(pool, 8 + prandom_u32_state(&random) % 249, GFP_KERNEL);
	}
	replaced = ktime_get_ns();
	kpool_get_stats(pool, &stats);

	counted = ktime_get_ns();
	for (i = 0; i < live; i++)
		kpool_free(objects[i]);
	pr_info("live %lu fill %llu replace %llu free %llu held %llu asked %llu\n", live,
		div_u64(filled - began, live), div_u64(replaced - filled, REPLACEMENTS),
		div_u64(ktime_get_ns() - counted, live), stats.bytes_held, asked);

	kvfree(objects);
	kpool_shrink(pool);
	return stats.objects == live ? 0 : -ENOMEM;
}

static enum hrtimer_restart tick(struct hrtimer *self)
{
	latest = max_t(s64, latest, ktime_sub(ktime_get(), hrtimer_get_expires(self)));
	hrtimer_forward_now(self, PERIOD_NS);
	return HRTIMER_RESTART;
}

static void watch(void)
{
	latest = 0;
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

/* How late the timer has been since watch(): the longest gap, to within a period. */
static u64 longest_gap(void)
{
	hrtimer_cancel(&timer);
	return latest;
}

static u64 gap_in_stats(void)
{
	struct kpool_stats stats;
	unsigned int i;

	watch();
	for (i = 0; i < 100; i++)
		kpool_get_stats(pool, &stats);
	return longest_gap();
}

static u64 gap_in_shrink(void)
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
static int gaps(unsigned long mib)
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
		gap = gap_in_stats();
		stats = max(stats, gap);
		gap = gap_in_shrink();
		shrink = max(shrink, gap);
	}
	kvfree(objects);
	pr_info("MiB %lu stats %llu shrink %llu frees %llu\n", mib, stats, shrink, frees);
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
	pr_info("bare_MiB %lu frees %llu\n", mib, longest_gap());
	return left ? -ENOMEM : 0;
}

/* Show that the timer sees a gap of @ns. */
static int plant_gap(unsigned long ns)
{
	u64 until = ktime_get_ns() + ns;

	watch();
	local_irq_disable();
	while (ktime_get_ns() < until)
		barrier();
	local_irq_enable();
	udelay(2 * PERIOD_NS / NSEC_PER_USEC);
	pr_info("planted %lu seen %llu\n", ns, longest_gap());
	return 0;
}

static struct command commands[] = {
	{ "cost", cost },
	{ "gaps", gaps },
	{ "bare_gap", bare_gap },
	{ "plant_gap", plant_gap },
	{}
};

static const struct proc_ops file_ops = { .proc_write = command_write };

static int __init scale_init(void)
{
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	pool = kpool_create("scale", NULL);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	if (proc_create_data("kpool_scale", 0200, NULL, &file_ops, commands))
		return 0;
	kpool_destroy(pool);
	return -ENOMEM;
}
module_init(scale_init);

static void __exit scale_exit(void)
{
	remove_proc_entry("kpool_scale", NULL);
	kpool_destroy(pool);
}
module_exit(scale_exit);

MODULE_DESCRIPTION("Measure how kpool's costs grow with a pool");
MODULE_LICENSE("GPL");
