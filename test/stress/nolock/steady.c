// SPDX-License-Identifier: GPL-2.0-only
/* A consumer that keeps within its stock, and gives nothing back to it. */
#include "nolock.h"

#include <linux/cpu.h>

#define STOCK	64
#define BURST	8

static long do_nothing(void *unused)
{
	return 0;
}

/*
 * Wait for a tick, and until each CPU has run some worker. A host that stalls
 * the CPU of kpool's worker then stalls the consumer too.
 */
static void pace(void)
{
	int cpu;

	schedule_timeout_uninterruptible(1);
	cpus_read_lock();
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, do_nothing, NULL);
	cpus_read_unlock();
}

int consume_steadily(unsigned long bursts)
{
	struct kpool_cache_options options = { .nolock_stock = STOCK };
	struct kpool *pool = kpool_create("steady", NULL);
	struct kpool_cache *cache = kpool_cache_create(pool, "steady", 64, &options);
	unsigned long i, refused = 0;

	if (IS_ERR(cache)) {
		kpool_destroy(pool);
		return PTR_ERR(cache);
	}
	for (i = 0; i < bursts * BURST; i++) {
		void *object = kpool_cache_alloc_nolock(cache);

		refused += !object;
		kpool_cache_free(cache, object);
		if (i % BURST == BURST - 1)
			pace();
	}
	expect(stats_of(pool).failures == refused);
	kpool_destroy(pool);
	pr_info("nolock: steady asked %lu refused %lu\n", i, refused);
	return 0;
}
