// SPDX-License-Identifier: GPL-2.0-only
/* A debug pool's state, its failure injection, and its report of leaks. */
#include "debug/callsite.h"

struct kpool_debug *kpool_debug_new(void)
{
	struct kpool_debug *debug = kzalloc(sizeof(*debug), GFP_KERNEL);

	if (debug) {
		spin_lock_init(&debug->lock);
		INIT_LIST_HEAD(&debug->quarantine);
	}
	return debug;
}

void kpool_debug_free(struct kpool_debug *debug)
{
	struct hlist_node *next;
	struct kpool_site *site;
	unsigned int bucket;

	hash_for_each_safe(debug->sites, bucket, next, site, node)
		kfree(site);
	kfree(debug);
}

int kpool_fail_nth(struct kpool *pool, unsigned long n)
{
	if (!pool->debug)
		return -EINVAL;
	atomic_long_set(&pool->debug->fail_nth, min_t(unsigned long, n, LONG_MAX));
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_fail_nth);

/* Count one request, and say whether it is the one that kpool_fail_nth() chose. */
bool kpool_debug_should_fail(struct kpool *pool)
{
	return !atomic_long_dec_if_positive(&pool->debug->fail_nth);
}

void kpool_debug_report_leaks(struct kpool *pool)
{
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(pool->debug, &count);

	for (i = 0; callers && i < count; i++)
		pr_err("kpool: %s: leaked %lu bytes in %lu objects, allocated by %s\n", pool->name,
		       callers[i].bytes, callers[i].objects, callers[i].name);
	kvfree(callers);
}
