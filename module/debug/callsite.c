// SPDX-License-Identifier: GPL-2.0-only
/*
 * A debug pool's live memory, by the code that allocated it. The counts are
 * kept as objects come and go, so reading them takes no longer for a million
 * objects than for one.
 */
#include <linux/sort.h>

#include "debug/callsite.h"

static struct kpool_site *find(struct kpool_debug *debug, unsigned long caller)
{
	struct kpool_site *site;

	hash_for_each_possible_rcu_notrace(debug->sites, site, node, caller)
		if (site->caller == caller)
			return site;
	return NULL;
}

/* The site lives as long as the pool. NULL if there is no memory for a new one. */
struct kpool_site *kpool_site_get(struct kpool_debug *debug, unsigned long caller, gfp_t gfp)
{
	struct kpool_site *fresh, *site = find(debug, caller);

	if (site)
		return site;

	fresh = kzalloc(sizeof(*fresh), gfp);
	if (!fresh)
		return NULL;
	fresh->caller = caller;

	scoped_guard(spinlock_irqsave, &debug->lock) {
		site = find(debug, caller);
		if (!site)
			hash_add_rcu(debug->sites, &fresh->node, caller);
	}

	if (!site)
		return fresh;
	kfree(fresh);
	return site;
}

static int by_name(const void *a, const void *b)
{
	const struct kpool_caller *x = a, *y = b;

	return strcmp(x->name, y->name);
}

static int by_bytes(const void *a, const void *b)
{
	const struct kpool_caller *x = a, *y = b;

	if (x->bytes == y->bytes)
		return by_name(a, b);
	return x->bytes < y->bytes ? 1 : -1;
}

/* Copy up to @max sites that have live objects; or, without @out, count them. */
static size_t snapshot(struct kpool_debug *debug, struct kpool_caller *out, size_t max)
{
	struct kpool_site *site;
	unsigned int bucket;
	size_t n = 0;

	rcu_read_lock();
	hash_for_each_rcu(debug->sites, bucket, site, node) {
		long objects = atomic_long_read(&site->objects);

		if (!objects || n == max)
			continue;
		if (out) {
			out[n].objects = objects;
			out[n].bytes = atomic_long_read(&site->bytes);
			snprintf(out[n].name, sizeof(out[n].name), "%ps", (void *)site->caller);
		}
		n++;
	}
	rcu_read_unlock();
	return n;
}

/* The functions with live objects, largest first, for kvfree(); or NULL. May sleep. */
struct kpool_caller *kpool_callers(struct kpool_debug *debug, size_t *count)
{
	size_t i, merged = 0, n = snapshot(debug, NULL, SIZE_MAX);
	struct kpool_caller *callers = kvmalloc_array(n ?: 1, sizeof(*callers), GFP_KERNEL);

	if (!callers)
		return NULL;
	n = snapshot(debug, callers, n);

	sort(callers, n, sizeof(*callers), by_name, NULL);
	for (i = 0; i < n; i++) {
		if (merged && !by_name(&callers[merged - 1], &callers[i])) {
			callers[merged - 1].objects += callers[i].objects;
			callers[merged - 1].bytes += callers[i].bytes;
		} else {
			callers[merged++] = callers[i];
		}
	}
	sort(callers, merged, sizeof(*callers), by_bytes, NULL);
	*count = merged;
	return callers;
}
