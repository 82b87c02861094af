// SPDX-License-Identifier: GPL-2.0-only
/* A debug pool's state, its failure injection, and its report of leaks. */
#include "debug/watch.h"

/* The most stacks that are shown of one function's leaks. */
#define KPOOL_LEAK_STACKS	8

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
	kvfree(debug->watch);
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

/* Count one request, and say whether fail_nth has chosen it. Any context. */
bool kpool_debug_nth_fails(struct kpool *pool)
{
	return !atomic_long_dec_if_positive(&pool->debug->fail_nth);
}

/* Count one request from @site, which may be NULL, and say whether it has been chosen to fail. */
bool kpool_site_should_fail(struct kpool *pool, struct kpool_site *site)
{
	bool nth = kpool_debug_nth_fails(pool);

	return (site && kpool_sweep_visit(site)) || nth;
}

bool kpool_debug_should_fail(struct kpool *pool, const struct kpool_request *req)
{
	gfp_t gfp = kpool_gfp_metadata(req->gfp);
	struct kpool_site *site = NULL;

	if (kpool_sweeping())
		site = kpool_site_here(pool, req->caller, KPOOL_STACK_OWN, gfp);
	return kpool_site_should_fail(pool, site);
}

static void report_stacks(struct kpool *pool, const char *function)
{
	unsigned int bucket, i, stacks = 0;
	struct kpool_site *site;
	const char *name;

	rcu_read_lock();
	hash_for_each_rcu(pool->debug->sites, bucket, site, node) {
		long objects = atomic_long_read(&site->objects);

		if (!objects || strcmp(site->names, function) || ++stacks > KPOOL_LEAK_STACKS)
			continue;
		pr_err("kpool: %s:   %ld from this stack:\n", pool->name, objects);
		for (i = 0, name = site->names; i < site->nr_frames; i++) {
			name = kpool_next_name(name);
			pr_err("kpool: %s:     %s\n", pool->name, name);
		}
	}
	rcu_read_unlock();
	if (stacks > KPOOL_LEAK_STACKS)
		pr_err("kpool: %s:   and from %u more stacks\n", pool->name,
		       stacks - KPOOL_LEAK_STACKS);
}

/* Report what has leaked, by the function that allocated it. */
void kpool_debug_destroyed(struct kpool *pool)
{
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(pool->debug, false, &count);

	for (i = 0; callers && i < count; i++) {
		pr_err("kpool: %s: leaked %lu bytes in %lu objects, allocated by %s\n", pool->name,
		       callers[i].bytes, callers[i].objects, callers[i].name);
		report_stacks(pool, callers[i].name);
	}
	kvfree(callers);
	if (pool->debug->watch)
		kpool_watch_stop(pool);
}
