// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching an unmodified module. Its objects are the kernel's own. Its tracker
 * keeps a record of each, and its account is charged their sizes. The module's
 * own frees come here, and probe.c sees those of other code.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "block/defer.h"
#include "check/events.h"
#include "check/watch.h"
#include "core/account.h"

/* The frames that come before the module's when its stack is saved. */
#define KPOOL_WATCH_OWN		3

/* What a record may take of its object's flags. */
#define KPOOL_RECORD_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOLOCKDEP)

struct kpool_watched {
	struct kpool_record record;
	struct kpool_deferred deferred;
};

static DEFINE_MUTEX(watches_lock);
static LIST_HEAD(watches);	/* @watches_lock to change it, and RCU to walk it */

static void free_record(struct kpool_deferred *deferred)
{
	kfree(container_of(deferred, struct kpool_watched, deferred));
}

/* @record is out of the table. In a probe, or under a raw spinlock, kfree() may not be called. */
static void drop(struct kpool_record *record, bool may_kfree)
{
	struct kpool_watched *watched = container_of(record, struct kpool_watched, record);
	struct kpool_watch *watch = kpool_watch_of(record->site);

	kpool_record_count(record, -1);
	atomic_long_dec(&watch->objects);
	kpool_account_uncharge(&watch->account, ALIGN(record->size, 8));
	if (may_kfree)
		kfree(watched);
	else
		kpool_defer(&watched->deferred, free_record, KPOOL_LATER);
}

static void lost(struct kpool_record *record, unsigned long freed_by)
{
	if (freed_by)
		kpool_escape_add(record->site, freed_by);
	drop(record, false);
}

/*
 * Record what a watched module has just allocated, or its failure if @p is NULL.
 * False if the request must fail after all; the caller then frees @p.
 */
bool kpool_watch_alloc(struct kpool_watch *watch, const void *p, size_t size, gfp_t gfp,
		       unsigned long caller)
{
	gfp_t own_gfp = (gfp & KPOOL_RECORD_GFP) | __GFP_NOWARN | __GFP_NORETRY;
	struct kpool_account *account = &watch->account;
	bool must_not_fail = gfp & __GFP_NOFAIL;
	struct kpool_watched *watched;
	struct kpool_site *site;

	if (p == ZERO_SIZE_PTR)
		return true;
	site = p ? kpool_site_here(&watch->tracker, caller, KPOOL_WATCH_OWN, own_gfp) : NULL;
	if (!p || (!must_not_fail && kpool_tracker_should_fail(&watch->tracker, site)) ||
	    !kpool_account_charge(account, ALIGN(size, 8), must_not_fail)) {
		kpool_account_fail(account, size, gfp, caller);
		return !p;
	}

	watched = site ? kmalloc(sizeof(*watched), own_gfp) : NULL;
	if (!watched) {
		atomic_long_inc(&watch->unrecorded);
		kpool_account_uncharge(account, ALIGN(size, 8));
		return true;
	}
	watched->record = (struct kpool_record){ .object = (void *)p, .size = size, .site = site };
	kpool_record_count(&watched->record, 1);
	atomic_long_inc(&watch->objects);
	kpool_account_update_peak(account);
	trace_kpool_object_alloc(account, p, size, caller);
	kpool_record_add(&watched->record);
	return true;
}

/* Whether @caller is in a watched module other than @owner. The caller is within RCU. */
static bool in_another_module(const struct kpool_watch *owner, unsigned long caller)
{
	struct kpool_watch *watch;

	list_for_each_entry_rcu(watch, &watches, list)
		if (watch != owner && within_module(caller, watch->module))
			return true;
	return false;
}

/* A watched module is about to give the kernel's object @p back. */
void kpool_watch_free(const void *p, unsigned long caller, bool may_kfree)
{
	struct kpool_record *record;
	struct kpool_watch *owner;

	rcu_read_lock();
	record = kpool_record_take(p);
	if (record && record->site->tracker->lost != lost) {
		kpool_record_lost(record, caller);
	} else if (record) {
		owner = kpool_watch_of(record->site);
		trace_kpool_object_free(&owner->account, p, record->size, caller);
		if (in_another_module(owner, caller))
			kpool_escape_add(record->site, caller);
		drop(record, may_kfree);
	}
	rcu_read_unlock();
}

static void get_stats(struct kpool_account *account, struct kpool_stats *stats)
{
	struct kpool_watch *watch = container_of(account, struct kpool_watch, account);

	stats->objects = atomic_long_read(&watch->objects);
	stats->bytes_in_use = stats->bytes_held;
	stats->blocks = stats->objects;
	stats->large_objects = stats->objects;
	stats->large_bytes = stats->bytes_held;
}

static const struct kpool_account_ops account_ops = { .get_stats = get_stats };

/* Returns NULL if there is no memory. */
struct kpool_watch *kpool_watch_start(struct module *module)
{
	struct kpool_watch *watch = kvzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch || kpool_account_open(&watch->account, module->name, &account_ops))
		goto free;
	if (kpool_tracker_init(&watch->tracker, &watch->account, lost))
		goto close;
	watch->module = module;
	raw_spin_lock_init(&watch->lock);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		pr_warn("%s: this kernel has no tracepoints, so escapes will appear as leaks\n",
			watch->account.name);

	debugfs_create_file("escapes", 0400, watch->account.dir, watch, &kpool_escapes_fops);
	kpool_debugfs_publish(&watch->account);
	scoped_guard(mutex, &watches_lock)
		list_add_rcu(&watch->list, &watches);
	return watch;

close:
	kpool_account_close(&watch->account);
free:
	kvfree(watch);
	return NULL;
}

static void report(struct kpool_watch *watch)
{
	unsigned long unrecorded = atomic_long_read(&watch->unrecorded);
	size_t held = kpool_account_held(&watch->account);
	const char *name = watch->account.name;
	struct kpool_escape escape;
	unsigned int row;

	if (held) {
		pr_err("%s: destroyed with %ld objects (%zu bytes) and 0 arena blocks (0 bytes) live\n",
		       name, atomic_long_read(&watch->objects), held);
		kpool_tracker_report(&watch->tracker);
		pr_err("%s: what outside code freed in bulk, by kfree_rcu() or by vfree() may appear above\n",
		       name);
	}
	if (unrecorded)
		pr_err("%s: there was no memory to record %lu objects, so leaks may be missing\n",
		       name, unrecorded);
	/* The escapes file has gone, and could not have shown those of the exit function. */
	for (row = 0; kpool_escape_get(watch, row, &escape); row++)
		pr_info("%s: %lu objects escaped from %s to %s\n", name, escape.count,
			escape.allocated_by, escape.freed_by);
}

static bool forget(struct kpool_record *record, void *tracker)
{
	if (record->site->tracker == tracker) {
		hlist_del_init(&record->node);
		drop(record, false);
	}
	return false;
}

/* The module has run for the last time. Report its leaks, and forget them. */
void kpool_watch_stop(struct kpool_watch *watch)
{
	/* What the module's RCU callbacks are about to free is no leak. */
	rcu_barrier();
	scoped_guard(mutex, &watches_lock)
		list_del_rcu(&watch->list);
	kpool_account_close(&watch->account);
	report(watch);

	/* Another module may have a record in hand, while it reallocates the object. */
	while (kpool_account_held(&watch->account)) {
		kpool_records_walk(forget, &watch->tracker, true);
		if (kpool_account_held(&watch->account))
			msleep(20);
	}
	/* For walkers of the list, and for whoever has dropped the last record. */
	synchronize_rcu();
	kpool_tracker_exit(&watch->tracker);
	kvfree(watch);
}
