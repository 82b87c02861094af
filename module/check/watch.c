// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching an unmodified module. Its objects are the kernel's own. Its tracker
 * keeps a record of each, and its account is charged their sizes. The module's
 * own calls come here from calls.c, and probe.c sees other code's frees. reach.c
 * starts and stops the watch, as the module comes and goes.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "block/defer.h"
#include "check/guard.h"
#include "check/watch.h"
#include "core/account.h"

#include "check/events.h"

/* What a record may take of its object's flags. */
#define KPOOL_RECORD_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOLOCKDEP)

/* The frames that come before the module's on a stack: a function of this file, and a wrapper. */
#define KPOOL_OWN_FRAMES	2

/* How often a no-lock free tries a lock, which the code that it interrupted may hold. */
#define KPOOL_LOCK_TRIES	1000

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
	kpool_escape_add(record->site, freed_by);
	drop(record, false);
}

/* The table also has debug pools' records, whose trackers have another way to lose them. */
static bool is_watched(const struct kpool_record *record)
{
	return record && record->site->tracker->lost == lost;
}

/* The watched module that has the code at @caller, or NULL. It cannot go while that code runs. */
static struct kpool_watch *watch_at(unsigned long caller)
{
	struct kpool_watch *watch, *found = NULL;

	rcu_read_lock();
	list_for_each_entry_rcu(watch, &watches, list) {
		/* Another module may be dropping its init code just now. */
		if (data_race(within_module(caller, watch->module))) {
			found = watch;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

/*
 * Charge a request and make its record. ERR_PTR() if it is to fail, by injection or at
 * the limit; NULL if it may go on, but there is no memory for a record. @own frames of
 * kpool's come before @caller on the stack.
 */
static __always_inline struct kpool_record *admit(struct kpool_watch *watch, size_t size, gfp_t gfp,
						  unsigned long caller, unsigned int own)
{
	gfp_t own_gfp = (gfp & KPOOL_RECORD_GFP) | __GFP_NOWARN | __GFP_NORETRY;
	struct kpool_account *account = &watch->account;
	bool must_not_fail = gfp & __GFP_NOFAIL;
	struct kpool_watched *watched;
	struct kpool_site *site;

	site = kpool_site_beyond(&watch->tracker, caller, own, watch->stubbed, own_gfp);
	if ((!must_not_fail && kpool_tracker_should_fail(&watch->tracker, site)) ||
	    !kpool_account_charge(account, ALIGN(size, 8), must_not_fail)) {
		kpool_account_fail(account, size, gfp, site ? site->frames[0] : caller);
		return ERR_PTR(-ENOMEM);
	}

	watched = site ? kmalloc(sizeof(*watched), own_gfp) : NULL;
	if (!watched) {
		atomic_long_inc(&watch->unrecorded);
		kpool_account_uncharge(account, ALIGN(size, 8));
		return NULL;
	}
	watched->record = (struct kpool_record){ .size = size, .site = site };
	kpool_record_count(&watched->record, 1);
	atomic_long_inc(&watch->objects);
	return &watched->record;
}

static void add(struct kpool_record *record, const void *p)
{
	struct kpool_account *account = record->site->tracker->account;

	record->object = (void *)p;
	kpool_account_update_peak(account);
	trace_kpool_object_alloc(account, p, record->size, record->site->frames[0]);
	kpool_record_add(record);
}

static __always_inline bool note(const void *p, size_t size, gfp_t gfp, unsigned long caller,
				 unsigned int own)
{
	struct kpool_watch *watch = watch_at(caller);
	struct kpool_record *record;

	if (!watch || !size)
		return true;
	if (!p) {
		kpool_account_fail(&watch->account, size, gfp, caller);
		return true;
	}
	record = admit(watch, size, gfp, caller, own);
	if (!IS_ERR_OR_NULL(record))
		add(record, p);
	return !IS_ERR(record);
}

/*
 * Record what the code at @caller has just allocated, or its failure if @p is NULL.
 * False if the request must fail after all; the caller then frees @p.
 */
bool kpool_watch_alloc(const void *p, size_t size, gfp_t gfp, unsigned long caller)
{
	return note(p, size, gfp, caller, KPOOL_OWN_FRAMES);
}

/*
 * The same for memory that kvfree() takes. This returns @p, or frees it and returns NULL,
 * so that a wrapper can end with a jump here, and has no frame to unwind.
 */
void *kpool_watch_or_kvfree(const void *p, size_t size, gfp_t gfp, unsigned long caller)
{
	/* A kernel with frame pointers makes no such jumps. */
	if (note(p, size, gfp, caller, KPOOL_OWN_FRAMES - !IS_ENABLED(CONFIG_FRAME_POINTER)))
		return (void *)p;
#ifdef __KPOOL_KERNEL_kvfree_atomic
	if (!gfpflags_allow_blocking(gfp)) {
		kvfree_atomic(p);
		return NULL;
	}
#endif
	kvfree(p);
	return NULL;
}

/*
 * Take out the record of @p, which the code at @caller is about to give to the kernel; or NULL.
 * ERR_PTR() after a report if @p is a debug pool's, since the kernel must not get that.
 */
static struct kpool_record *take(const void *p, unsigned long caller)
{
	struct kpool_record *record;
	bool watched;

	if (!kpool_record_may_exist(p))
		return NULL;
	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
		record = kpool_record_find(p);
		watched = is_watched(record);
		if (watched)
			hlist_del_init(&record->node);
	}
	if (likely(watched || !record))
		return record;
	kpool_guard_report_kfree(p, caller);
	return ERR_PTR(-EINVAL);
}

/* @record is out of the table, and the code at @caller frees its object. This is within RCU. */
static void freed(struct kpool_record *record, unsigned long caller, bool may_kfree)
{
	struct kpool_watch *owner = kpool_watch_of(record->site), *freer = watch_at(caller);

	trace_kpool_object_free(&owner->account, record->object, record->size, caller);
	if (freer && freer != owner)
		kpool_escape_add(record->site, caller);
	drop(record, may_kfree);
}

/* A watched module is about to give the kernel's object @p back. False if it must not. */
bool kpool_watch_free(const void *p, unsigned long caller, bool may_kfree)
{
	struct kpool_record *record;

	rcu_read_lock();
	record = take(p, caller);
	if (!IS_ERR_OR_NULL(record))
		freed(record, caller, may_kfree);
	rcu_read_unlock();
	return !IS_ERR(record);
}

/* The code at @caller has made a no-lock call whose record cannot be added or dropped. */
void kpool_watch_miss(unsigned long caller)
{
	struct kpool_watch *watch = watch_at(caller);

	if (watch)
		atomic_long_inc(&watch->missed);
}

/* Drop the record of @p, if it has one. False if its lock is held. Interrupts are off. */
static bool try_drop(const void *p)
{
	raw_spinlock_t *lock = kpool_record_lock(p);
	struct kpool_record *record;

	if (!raw_spin_trylock(lock))
		return false;
	record = kpool_record_find(p);
	if (is_watched(record)) {
		hlist_del_init(&record->node);
		drop(record, false);
	}
	raw_spin_unlock(lock);
	return true;
}

/* As kpool_watch_free(), but in any context, even an NMI. */
bool kpool_watch_free_nolock(const void *p, unsigned long caller)
{
	/* With one CPU a trylock always succeeds, even against the code that an NMI interrupted. */
	unsigned int tries = IS_ENABLED(CONFIG_SMP) || !in_nmi() ? KPOOL_LOCK_TRIES : 0;
	unsigned long flags;

	if (kpool_watch_may_lock())
		return kpool_watch_free(p, caller, false);
	if (!kpool_record_may_exist(p))
		return true;

	local_irq_save(flags);
	for (; tries && !try_drop(p); tries--)
		cpu_relax();
	local_irq_restore(flags);
	if (!tries)
		kpool_watch_miss(caller);
	return true;
}

/* The code at @caller is about to reallocate @p. False if that must fail, and leave @p alone. */
bool kpool_watch_move_begin(struct kpool_move *move, const void *p, size_t size, gfp_t gfp,
			    unsigned long caller)
{
	*move = (struct kpool_move){ .size = size, .gfp = gfp, .caller = caller };
	move->watch = watch_at(caller);
	/* The record leaves the table, or the kernel's free of @p would look like an escape. */
	move->old = take(p, caller);
	if (IS_ERR(move->old))
		return false;

	/* The kernel shrinks an object in place, so that cannot fail. */
	if (move->old && size <= move->old->size)
		gfp |= __GFP_NOFAIL;
	/* It may refuse an impossible size, and so is asked without a charge for one. */
	if (move->watch && size && size <= INT_MAX)
		move->new = admit(move->watch, size, gfp, caller, KPOOL_OWN_FRAMES);
	if (!IS_ERR(move->new))
		return true;
	if (move->old)
		kpool_record_add(move->old);
	return false;
}

/* The kernel's realloc has given @moved, which this returns. */
void *kpool_watch_move_end(struct kpool_move *move, void *moved)
{
	struct kpool_record *old = move->old;
	/* A size of 0 frees the object, except in an older kernel's kvrealloc(). */
	bool stays = move->size ? !moved : old && moved == old->object;

	if (move->watch && move->size && !moved)
		kpool_account_fail(&move->watch->account, move->size, move->gfp, move->caller);

	rcu_read_lock();
	if (old && stays)
		kpool_record_add(old);
	else if (old)
		freed(old, move->caller, true);
	if (move->new && moved)
		add(move->new, moved);
	else if (move->new)
		drop(move->new, true);
	rcu_read_unlock();
	return moved;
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
struct kpool_watch *kpool_watch_start(struct module *module, bool stubbed)
{
	struct kpool_watch *watch = kvzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch || kpool_account_open(&watch->account, module->name, &account_ops))
		goto free;
	if (kpool_tracker_init(&watch->tracker, &watch->account, lost))
		goto close;
	watch->module = module;
	watch->stubbed = stubbed;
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
	unsigned long missed = atomic_long_read(&watch->missed);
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
	if (missed)
		pr_err("%s: %lu no-lock calls could not be followed, so leaks may be missing or false\n",
		       name, missed);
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
