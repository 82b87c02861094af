// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tracker's memory, by the code that allocated it. The counts are kept as
 * objects come and go, so reading them takes no longer for a million objects
 * than for one.
 */
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/sort.h>

#include "check/site.h"

/* Once a tracker has this many sites, a new one has only the caller's frame. */
#define KPOOL_STACKS_MAX	8192

/* A module may be loaded where other code has been, so each load puts all names in doubt. */
static atomic_t module_loads;

static int count_load(struct notifier_block *notifier, unsigned long event, void *module)
{
	if (event == MODULE_STATE_COMING)
		atomic_inc(&module_loads);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = count_load };

int kpool_sites_init(void)
{
	return register_module_notifier(&module_notifier);
}

void kpool_sites_exit(void)
{
	unregister_module_notifier(&module_notifier);
}

static u32 hash_of(const unsigned long *frames, unsigned int nr)
{
	unsigned long hash = 0;

	while (nr--)
		hash = hash * 31 + frames[nr];
	return hash_long(hash, 32);
}

/* The site of these frames whose names are not in doubt, or else hash to @id. */
static struct kpool_site *find(struct kpool_tracker *tracker, const unsigned long *frames,
			       unsigned int nr, u32 id)
{
	unsigned int loads = atomic_read(&module_loads);
	struct kpool_site *site;

	hash_for_each_possible_rcu_notrace(tracker->sites, site, node, hash_of(frames, nr))
		if (site->nr_frames == nr && !memcmp(site->frames, frames, nr * sizeof(*frames)) &&
		    (READ_ONCE(site->named_at) == loads || site->id == id))
			return site;
	return NULL;
}

/* Write a site's names to the @size bytes at @to, or with NULL only count. Returns their bytes. */
static size_t write_names(char *to, size_t size, const unsigned long *frames, unsigned int nr)
{
	size_t used = snprintf(to, size, "%ps", (void *)frames[0]) + 1;
	unsigned int i;

	for (i = 0; i < nr && (!to || used < size); i++)
		used += snprintf(to ? to + used : NULL, to ? size - used : 0, "%pS",
				 (void *)frames[i]) + 1;
	return used;
}

static struct kpool_site *new_site(struct kpool_tracker *tracker, const unsigned long *frames,
				   unsigned int nr, gfp_t gfp)
{
	size_t size = write_names(NULL, 0, frames, nr);
	/* One spare byte for each name, so that all are there even if one has grown meanwhile. */
	struct kpool_site *site = kzalloc(struct_size(site, names, size + nr), gfp);
	const char *end;

	if (!site)
		return NULL;
	end = site->names + size;
	site->tracker = tracker;
	site->nr_frames = nr;
	memcpy(site->frames, frames, nr * sizeof(*frames));
	write_names(site->names, size, frames, nr);
	site->id = jhash(site->names, size, 0) ?: 1;

	/* How the kernel came to call a module often varies from run to run. */
	while (end > site->names && end[-1] != ']')
		end--;
	site->stack_id = jhash(site->names, end - site->names ?: size, 0) ?: 1;
	return site;
}

/* The site lives as long as the tracker. NULL if there is no memory for a new one. */
struct kpool_site *kpool_site_get(struct kpool_tracker *tracker, const unsigned long *frames,
				  unsigned int nr, gfp_t gfp)
{
	unsigned int loads = atomic_read(&module_loads);
	struct kpool_site *fresh, *site;

	nr = min_t(unsigned int, nr, KPOOL_STACK_DEPTH);
	site = find(tracker, frames, nr, 0);
	if (!site && READ_ONCE(tracker->nr_sites) >= KPOOL_STACKS_MAX) {
		nr = 1;
		site = find(tracker, frames, nr, 0);
	}
	if (site)
		return site;

	fresh = new_site(tracker, frames, nr, gfp);
	if (!fresh)
		return NULL;
	scoped_guard(spinlock_irqsave, &tracker->lock) {
		site = find(tracker, frames, nr, fresh->id) ?: fresh;
		WRITE_ONCE(site->named_at, loads);
		if (site == fresh) {
			hash_add_rcu(tracker->sites, &site->node, hash_of(frames, nr));
			WRITE_ONCE(tracker->nr_sites, tracker->nr_sites + 1);
		}
	}
	if (site != fresh)
		kfree(fresh);
	return site;
}

/*
 * Write the frames of @site, each as one word, to the @size bytes at @to. Returns their
 * length, which is @size - 1 if they are cut short.
 */
size_t kpool_site_print(char *to, size_t size, const struct kpool_site *site, char between)
{
	const char *from = kpool_next_name(site->names);
	unsigned int left = site->nr_frames;
	size_t length = 0;

	for (; length + 1 < size && (*from || --left); from++)
		if (*from != ' ')
			to[length++] = *from ?: between;
	to[length] = '\0';
	return length;
}

static int by_name(const void *a, const void *b)
{
	const struct kpool_caller *x = a, *y = b;

	return strcmp(x->name, y->name);
}

static int by_most_bytes(const void *a, const void *b)
{
	const struct kpool_caller *x = a, *y = b;

	if (x->bytes == y->bytes)
		return by_name(a, b);
	return x->bytes < y->bytes ? 1 : -1;
}

static int by_most_calls(const void *a, const void *b)
{
	const struct kpool_caller *x = a, *y = b;

	if (x->calls == y->calls)
		return by_name(a, b);
	return x->calls < y->calls ? 1 : -1;
}

/*
 * The functions or the stacks that have live objects, most bytes first; or the functions
 * that have ever allocated, most calls first. For kvfree(); or NULL. May sleep.
 */
struct kpool_caller *kpool_callers(struct kpool_tracker *tracker, enum kpool_listing by,
				   size_t *count)
{
	bool by_calls = by == KPOOL_LIST_CALLS;
	size_t i, n = 0, merged = 0, max = READ_ONCE(tracker->nr_sites);
	struct kpool_caller *callers = kvmalloc_array(max ?: 1, sizeof(*callers), GFP_KERNEL);
	struct kpool_site *site;
	unsigned int bucket;

	if (!callers)
		return NULL;

	rcu_read_lock();
	hash_for_each_rcu(tracker->sites, bucket, site, node) {
		struct kpool_caller caller = {
			.site = site,
			.name = site->names,
			.objects = atomic_long_read(&site->objects),
			.bytes = atomic_long_read(&site->bytes),
			.calls = atomic_long_read(&site->calls),
		};

		if (n < max && (by_calls ? caller.calls : caller.objects))
			callers[n++] = caller;
	}
	rcu_read_unlock();

	sort(callers, n, sizeof(*callers), by_name, NULL);
	for (i = 0; i < n; i++) {
		if (merged && by != KPOOL_LIST_STACK &&
		    !by_name(&callers[merged - 1], &callers[i])) {
			callers[merged - 1].objects += callers[i].objects;
			callers[merged - 1].bytes += callers[i].bytes;
			callers[merged - 1].calls += callers[i].calls;
		} else {
			callers[merged++] = callers[i];
		}
	}
	sort(callers, merged, sizeof(*callers), by_calls ? by_most_calls : by_most_bytes, NULL);
	*count = merged;
	return callers;
}
