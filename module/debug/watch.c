// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching an unmodified module. Its objects are the kernel's own, and its pool
 * only keeps a record of each, and is charged its size. The module's own frees
 * are redirected to pool/redirect.c, and probe.c sees those of other code.
 */
#include <kpool/internal/module.h>
#include <linux/module.h>

#include "block/defer.h"
#include "debug/watch.h"
#include "pool/create.h"

/* The frames that come before the module's when its stack is saved. */
#define KPOOL_WATCH_OWN		2

/* What a record may take of its object's flags. */
#define KPOOL_RECORD_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOLOCKDEP)

struct kpool_watched {
	struct kpool_record record;
	struct kpool_deferred deferred;
};

static LIST_HEAD(watches);	/* kpool_pools_lock to change it, and RCU to walk it */

static size_t cost(size_t size)
{
	return ALIGN(size, 8);
}

/* @record is out of the table. This is the last use of its pool, as kpool_uncharge() is. */
static void uncount(struct kpool_record *record)
{
	kpool_record_count(record, true, -1);
	kpool_uncharge(record->site->pool, cost(record->size));
}

static void drop(struct kpool_record *record)
{
	uncount(record);
	kfree(container_of(record, struct kpool_watched, record));
}

static void free_record(struct kpool_deferred *deferred)
{
	kfree(container_of(deferred, struct kpool_watched, deferred));
}

/* For a probe, or under a raw spinlock, where kfree() may not be called. */
static void drop_later(struct kpool_record *record)
{
	struct kpool_watched *watched = container_of(record, struct kpool_watched, record);

	uncount(record);
	kpool_defer(&watched->deferred, free_record, KPOOL_LATER);
}

/* Outside code has freed the object; or with a @freed_by of 0, its address is in use again. */
void kpool_watch_lost(struct kpool_record *record, unsigned long freed_by)
{
	if (freed_by)
		kpool_escape_add(record->site, freed_by);
	drop_later(record);
}

/*
 * Charge a request and make its record. ERR_PTR() if it is to fail, by injection
 * or at the limit; NULL if it may go on, but there is no memory for a record.
 */
static __always_inline struct kpool_record *admit(struct kpool *pool, struct kpool_request *req)
{
	gfp_t gfp = (req->gfp & KPOOL_RECORD_GFP) | __GFP_NOWARN | __GFP_NORETRY;
	struct kpool_site *site = kpool_site_here(pool, req->caller, KPOOL_WATCH_OWN, gfp);
	struct kpool_watched *watched;

	req->gfp |= req->caller_gfp & __GFP_NOFAIL;
	if ((!(req->gfp & __GFP_NOFAIL) && kpool_site_should_fail(pool, site)) ||
	    !kpool_charge(pool, cost(req->size), req)) {
		kpool_count_failure(pool, req, true);
		return ERR_PTR(-ENOMEM);
	}

	watched = site ? kmalloc(sizeof(*watched), gfp) : NULL;
	if (!watched) {
		atomic_long_inc(&pool->debug->watch->unrecorded);
		kpool_uncharge(pool, cost(req->size));
		return NULL;
	}
	watched->record = (struct kpool_record){ .size = req->size, .site = site };
	kpool_record_count(&watched->record, true, 1);
	return &watched->record;
}

static void add(struct kpool_record *record, const void *p)
{
	struct kpool_record *older;

	record->object = (void *)p;
	kpool_update_peak(record->site->pool);
	older = kpool_record_add(record);
	if (unlikely(older))
		kpool_record_lost(older, 0);
}

bool __kpool_watch_alloc(struct kpool *pool, const void *p, size_t size, gfp_t gfp)
{
	struct kpool_request req = kpool_request(size, 8, gfp, _RET_IP_);
	struct kpool_record *record;

	if (!pool || p == ZERO_SIZE_PTR)
		return true;
	if (!p) {
		kpool_count_failure(pool, &req, true);
		return true;
	}

	record = admit(pool, &req);
	if (IS_ERR_OR_NULL(record))
		return !record;
	trace_kpool_object_alloc(pool, p, size, req.caller);
	add(record, p);
	return true;
}
EXPORT_SYMBOL_GPL(__kpool_watch_alloc);

/* Whether @caller is in a watched module other than @pool's. The caller is within RCU. */
static bool in_another_module(struct kpool *pool, unsigned long caller)
{
	struct kpool_watch *watch;

	list_for_each_entry_rcu(watch, &watches, list)
		if (watch != pool->debug->watch && within_module(caller, watch->module))
			return true;
	return false;
}

/* @record is out of the table, and @caller, in some watched or served module, frees its object. */
static void freed(struct kpool_record *record, unsigned long caller,
		  void (*dropper)(struct kpool_record *record))
{
	struct kpool *pool = record->site->pool;

	rcu_read_lock();
	trace_kpool_object_free(pool, record->object, record->size, caller);
	if (in_another_module(pool, caller))
		kpool_escape_add(record->site, caller);
	dropper(record);
	rcu_read_unlock();
}

static __always_inline void forget(const void *p, unsigned long caller,
				   void (*dropper)(struct kpool_record *record))
{
	struct kpool_record *record;

	/* The table of records is made before the first module is listed. */
	if (!list_first_or_null_rcu(&watches, struct kpool_watch, list) || ZERO_OR_NULL_PTR(p))
		return;
	record = kpool_record_take(p);
	if (record && kpool_record_is_watched(record))
		freed(record, caller, dropper);
	else if (record)
		kpool_record_lost(record, caller);
}

/* A watched or served module is about to give the kernel's object @p back. */
void kpool_watch_free(const void *p, unsigned long caller)
{
	forget(p, caller, drop);
}

/* It does so by kfree_rcu(), which unlike kfree() may be called under a raw spinlock. */
void kpool_watch_free_rcu(const void *p, unsigned long caller)
{
	forget(p, caller, drop_later);
}

/* krealloc(), or with @kv kvrealloc(), of the kernel's object @p by @pool's module. */
void *kpool_watch_realloc(struct kpool *pool, const void *p, size_t old_size, size_t size,
			  gfp_t gfp, bool kv, unsigned long caller)
{
	struct kpool_request req = kpool_request(size, 8, gfp, caller);
	/* Out of the table meanwhile, or the kernel's free of @p would look like an escape. */
	struct kpool_record *old = kpool_record_take(p), *new = NULL;
	void *moved = NULL;

	/* The kernel shrinks an object in place, so that cannot fail. */
	if (old && size <= old->size)
		req.gfp |= __GFP_NOFAIL;
	/* It may refuse an impossible size, and so is asked without a charge for one. */
	if (size && size <= INT_MAX)
		new = admit(pool, &req);

	if (!IS_ERR(new)) {
		moved = kpool_kernel_realloc(p, old_size, size, gfp, kv);
		if (!moved && size)
			kpool_count_failure(pool, &req, true);
	}

	if (old && (moved || !size))
		freed(old, caller, drop);
	else if (old)
		add(old, p);
	if (!IS_ERR_OR_NULL(new) && moved)
		add(new, moved);
	else if (!IS_ERR_OR_NULL(new))
		drop(new);
	return moved;
}

/* Make the new debug pool @pool that of @module. */
int kpool_watch_start(struct kpool *pool, struct module *module)
{
	struct kpool_watch *watch = kvzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch)
		return -ENOMEM;
	watch->module = module;
	raw_spin_lock_init(&watch->lock);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		pr_warn("kpool: %s: this kernel has no tracepoints, so escapes will appear as leaks\n",
			pool->name);

	guard(mutex)(&kpool_pools_lock);
	pool->debug->watch = watch;
	list_add_rcu(&watch->list, &watches);
	kpool_debugfs_add_escapes(pool);
	return 0;
}

/* The module has gone, and its leaks have been reported. Forget them, so that its pool can go. */
void kpool_watch_stop(struct kpool *pool)
{
	struct kpool_watch *watch = pool->debug->watch;
	unsigned long unrecorded = atomic_long_read(&watch->unrecorded);
	struct kpool_escape escape;
	unsigned int row;

	if (kpool_held(pool))
		pr_err("kpool: %s: what outside code freed in bulk, by kfree_rcu() or by vfree() may appear above\n",
		       pool->name);
	if (unrecorded)
		pr_err("kpool: %s: there was no memory to record %lu objects, so leaks may be missing\n",
		       pool->name, unrecorded);
	/* The escapes file has gone, and could not have shown those of the exit function. */
	for (row = 0; kpool_escape_get(watch, row, &escape); row++)
		pr_info("kpool: %s: %lu objects escaped from %s to %s\n", pool->name, escape.count,
			escape.allocated_by, escape.freed_by);

	kpool_records_take_all(pool, drop_later);
	scoped_guard(mutex, &kpool_pools_lock)
		list_del_rcu(&watch->list);
	/* Walkers of the list look at the module, which is freed once this returns. */
	synchronize_rcu();
}
