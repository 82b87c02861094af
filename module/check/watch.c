// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching an unmodified module. Its objects are the kernel's own. Its tracker
 * keeps a record of each, and its account is charged their sizes.
 *
 * The module's calls come from calls.c: those that allocate to this file, and those
 * that free to free.c. probe.c sees other code's frees. reach.c starts and stops the
 * watch, as the module comes and goes.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "block/defer.h"
#include "block/node.h"
#include "check/finding.h"
#include "check/sweep.h"
#include "check/watch.h"
#include "core/account.h"

#include "check/events.h"

/* What a record may take of its object's flags. Some calls have none, and may forbid I/O. */
#define KPOOL_RECORD_GFP	(__GFP_RECLAIM | __GFP_HIGH | __GFP_NOLOCKDEP)

/* The frames that come before the module's on a stack: kpool_watch_begin(), and a wrapper. */
#define KPOOL_OWN_FRAMES	2

static_assert(sizeof(struct kpool_watched) <= 128);

static DEFINE_MUTEX(watches_lock);
static LIST_HEAD(watches);	/* @watches_lock to change it, and RCU to walk it */

static unsigned long max_records = SZ_1M;
static atomic_long_t nr_records;	/* of all watches, with those that wait for RCU */

size_t kpool_largest_vmalloc;

/* The watched module that has the code at @caller, or NULL. It cannot go while that code runs. */
struct kpool_watch *kpool_watch_at(unsigned long caller)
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

static struct kpool_watched *new_record(gfp_t gfp)
{
	struct kpool_watched *watched = NULL;

	/* Records cannot then be dropped faster than they are freed. */
	kpool_run_ripe();
	if (atomic_long_inc_return(&nr_records) <= READ_ONCE(max_records))
		watched = kzalloc(sizeof(*watched), gfp);
	if (!watched)
		atomic_long_dec(&nr_records);
	return watched;
}

static void free_record(struct kpool_deferred *deferred)
{
	kfree(container_of(deferred, struct kpool_watched, deferred));
	atomic_long_dec(&nr_records);
}

/* The object of @watched is no longer live. Any context. */
void kpool_watched_uncount(struct kpool_watched *watched)
{
	struct kpool_watch *watch = kpool_watch_of(watched->record.site);

	kpool_record_count(&watched->record, -1);
	atomic_long_dec(&watch->objects);
	kpool_account_uncharge(&watch->account, ALIGN(watched->record.size, 8));
}

/* @watched is out of the table, and its watch may go after this. Any context. */
void kpool_watched_drop(struct kpool_watched *watched)
{
	struct kpool_watch *watch = kpool_watch_of(watched->record.site);

	kpool_defer_rcu(&watched->deferred, free_record, sizeof(*watched));
	/* Pairs with kpool_watch_stop(). */
	atomic_long_dec_return_release(&watch->records);
}

/* The record at @p, within RCU; NULL if there is none, or ERR_PTR() if it is a debug pool's. */
struct kpool_watched *kpool_watched_find(const void *p)
{
	struct kpool_watched *watched = NULL;
	struct kpool_record *record = NULL;

	if (kpool_record_may_exist(p)) {
		scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
			record = kpool_record_find(p);
			watched = kpool_to_watched(record);
		}
	}
	return record && !watched ? ERR_PTR(-EINVAL) : watched;
}

/* If @p is a live object, which the caller keeps so, copy its record. */
bool kpool_watch_peek(const void *p, struct kpool_watched *copy)
{
	struct kpool_watched *watched;
	bool live;

	rcu_read_lock();
	watched = in_nmi() ? NULL : kpool_watched_find(p);
	live = !IS_ERR_OR_NULL(watched) && READ_ONCE(watched->record.state) == KPOOL_LIVE;
	if (live)
		*copy = data_race(*watched);	/* its neighbours may be changing its links */
	rcu_read_unlock();
	return live;
}

/* If the caller's object @p is of the kind @from, make it one of @to. */
void kpool_watch_retype(const void *p, const struct kpool_kind *from, const struct kpool_kind *to)
{
	struct kpool_watched *watched;

	if (in_nmi() || !kpool_record_may_exist(p))
		return;
	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
		watched = kpool_to_watched(kpool_record_find(p));
		if (watched && watched->record.state == KPOOL_LIVE && watched->shape.kind == from)
			watched->shape.kind = to;
	}
}

/* Without CONFIG_PREEMPT_COUNT, a spinlock that leaves interrupts on does not show. */
static bool may_not_block(void)
{
	return preempt_count() || irqs_disabled() || rcu_preempt_depth();
}

/* What a realloc is about to free makes room for what it allocates. */
static bool charge(struct kpool_call *call, bool force)
{
	struct kpool_account *account = &call->watch->account;
	size_t bytes = ALIGN(call->size, 8);
	size_t credit = min(ALIGN(call->old_size, 8), bytes);

	return kpool_account_charge(account, bytes - credit, force) &&
	       kpool_account_charge(account, credit, true);
}

/*
 * A wrapper is about to make @call. False if it must fail in place of that, by injection
 * or at the limit. Otherwise, if @call has a kind, kpool_watch_end() must follow.
 */
bool kpool_watch_begin(struct kpool_call *call)
{
	bool atomic = gfpflags_allow_blocking(call->gfp) && may_not_block();
	bool must_not_fail = call->gfp & __GFP_NOFAIL;
	struct kpool_watch *watch = kpool_watch_at(call->caller);
	struct kpool_site *site;
	gfp_t gfp;

	/* The kernel allocates nothing for a size of 0, and refuses more than the machine has. */
	if (!watch || (!call->size && call->kind && call->kind->memory))
		return true;
	call->watch = watch;
	if (call->size >> PAGE_SHIFT > totalram_pages())
		return true;

	if (atomic)
		call->gfp &= ~__GFP_DIRECT_RECLAIM;
	gfp = (call->gfp & KPOOL_RECORD_GFP) | __GFP_NOWARN | __GFP_NORETRY;
	site = kpool_site_beyond(&watch->tracker, call->caller, KPOOL_OWN_FRAMES, watch->stubbed,
				 gfp);
	if (site && call->kind)
		WRITE_ONCE(site->kind, call->kind->name);
	if (site && atomic)
		kpool_report("atomic", &(struct kpool_record){ .size = call->size, .site = site },
			     NULL, 0, "a call that may block, in atomic context");
	if (site && must_not_fail)
		kpool_sweep_list(site, false);

	if ((!must_not_fail && kpool_tracker_should_fail(&watch->tracker, site)) ||
	    (call->kind && !charge(call, must_not_fail))) {
		kpool_account_fail(&watch->account, call->size, call->gfp,
				   site ? site->frames[0] : call->caller);
		return false;
	}

	call->watched = site && call->kind ? new_record(gfp) : NULL;
	if (call->watched) {
		call->watched->record = (struct kpool_record){ .size = call->size, .site = site };
	} else if (call->kind) {
		atomic_long_inc(&watch->unrecorded);
		kpool_account_uncharge(&watch->account, ALIGN(call->size, 8));
	}
	return true;
}

/*
 * Whether @p is to skip the quarantine, which could fill the DMA zone or a cgroup's limit.
 * A caller of vmalloc that cannot block could outrun the worker that frees such memory.
 */
static bool is_scarce(const void *p, gfp_t gfp, bool billed)
{
	if ((gfp & __GFP_DMA) || (!gfpflags_allow_blocking(gfp) && is_vmalloc_addr(p)))
		return true;
	return (billed || (gfp & __GFP_ACCOUNT)) &&
	       kpool_cgroup_max(NULL) >> PAGE_SHIFT < totalram_pages();
}

/* @call has given @p, or NULL if the kernel has refused it. */
void kpool_watch_end(struct kpool_call *call, const void *p, struct kpool_shape shape)
{
	struct kpool_watched *watched = call->watched;
	struct kpool_watch *watch = call->watch;

	if (watch && !p)
		kpool_account_fail(&watch->account, call->size, call->gfp, call->caller);
	if (!watched)
		return;
	if (ZERO_OR_NULL_PTR(p)) {
		kpool_account_uncharge(&watch->account, ALIGN(call->size, 8));
		free_record(&watched->deferred);
		return;
	}

	watched->record.object = (void *)p;
	watched->shape = shape;
	watched->shape.kind = shape.kind ?: call->kind;
	watched->shape.scarce |= watched->shape.kind->free && is_scarce(p, call->gfp, shape.billed);
	kpool_red_zone_fill(watched);
	if (is_vmalloc_addr(p) && call->size > READ_ONCE(kpool_largest_vmalloc))
		WRITE_ONCE(kpool_largest_vmalloc, call->size);

	kpool_record_count(&watched->record, 1);
	atomic_long_inc(&watch->objects);
	atomic_long_inc(&watch->records);
	kpool_account_update_peak(&watch->account);
	trace_kpool_object_alloc(&watch->account, p, call->size, watched->record.site->frames[0]);
	kpool_record_add(&watched->record);

	/* A worker frees vmalloc objects from the quarantine. Help it, or a module outruns it. */
	if (is_vmalloc_addr(p) && gfpflags_allow_blocking(call->gfp))
		kpool_run_deferred();
}

/* The code at @caller has made a no-lock call whose record cannot be added or dropped. */
void kpool_watch_miss(unsigned long caller)
{
	struct kpool_watch *watch = kpool_watch_at(caller);

	if (watch)
		atomic_long_inc(&watch->missed);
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

static void shrink(struct kpool_account *account)
{
	kpool_quarantine_flush(container_of(account, struct kpool_watch, account));
}

static const struct kpool_account_ops account_ops = { .get_stats = get_stats, .shrink = shrink };

/* Returns NULL if there is no memory. */
struct kpool_watch *kpool_watch_start(struct module *module, bool stubbed)
{
	struct kpool_watch *watch = kvzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch || kpool_account_open(&watch->account, module->name, &account_ops))
		goto free;
	if (kpool_tracker_init(&watch->tracker, &watch->account, kpool_watch_lost))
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

static void report_gap(struct kpool_watch *watch, atomic_long_t *count, const char *what)
{
	struct kpool_finding finding = {
		.what = "incomplete", .account = &watch->account, .count = atomic_long_read(count)
	};

	if (!finding.count)
		return;
	kpool_finding_add(&finding, "%s", what);
	pr_err("%s: %lu %s\n", watch->account.name, finding.count, what);
}

static void report(struct kpool_watch *watch)
{
	long objects = atomic_long_read(&watch->objects);
	const char *name = watch->account.name;
	struct kpool_escape escape;
	unsigned int row;

	if (objects) {
		pr_err("%s: destroyed with %ld objects (%zu bytes) and 0 arena blocks (0 bytes) live\n",
		       name, objects, kpool_account_held(&watch->account));
		kpool_tracker_report(&watch->tracker);
		pr_err("%s: what outside code freed in bulk or by kfree_rcu() may appear above\n",
		       name);
	}
	report_gap(watch, &watch->unrecorded, "objects got no record, so leaks may be missing");
	report_gap(watch, &watch->missed,
		   "no-lock calls could not be followed, so leaks may be missing or false");
	/* The escapes file has gone, and could not have shown those of the exit function. */
	for (row = 0; kpool_escape_get(watch, row, &escape); row++)
		pr_info("%s: %lu objects escaped from %s to %s\n", name, escape.count,
			escape.allocated_by, escape.freed_by);
}

/* The records that are still live as a module goes. */
struct kpool_remains {
	struct kpool_watch *watch;
	struct list_head list;
};

static bool take_if_live(struct kpool_record *record, void *data)
{
	struct kpool_watched *watched = kpool_to_watched(record);
	struct kpool_remains *remains = data;

	if (record->site->tracker == &remains->watch->tracker && record->state == KPOOL_LIVE) {
		hlist_del_init(&record->node);
		watched->overrun = kpool_red_zone_peek(watched);
		list_add(&watched->quarantine, &remains->list);
	}
	return false;
}

static void forget(struct kpool_watched *watched)
{
	list_del(&watched->quarantine);
	kpool_watched_uncount(watched);
	kpool_watched_drop(watched);
}

/* Leave only the leaks in @remains. */
static void sift(struct kpool_remains *remains)
{
	struct kpool_watched *watched, *next;

	list_for_each_entry_safe(watched, next, &remains->list, quarantine) {
		const struct kpool_kind *kind = watched->shape.kind;
		bool owned = !kind->is_owned || kind->is_owned(watched);

		if (owned && watched->overrun)
			kpool_report_overrun(watched, 0, watched->overrun);
		if (!owned && !kind->handed_on)
			kpool_escape_add(watched->record.site, 0);
		if (!owned || watched->excused)
			forget(watched);
		cond_resched();
	}
}

/* The module has run for the last time. Check what it has freed, report its leaks, and end. */
void kpool_watch_stop(struct kpool_watch *watch)
{
	struct kpool_remains remains = { watch, LIST_HEAD_INIT(remains.list) };
	struct kpool_watched *watched, *next;

	/* What the module's RCU callbacks are about to free is no leak. */
	rcu_barrier();
	scoped_guard(mutex, &watches_lock)
		list_del_rcu(&watch->list);
	kpool_account_close(&watch->account);

	if (atomic_long_read(&watch->objects)) {
		kpool_records_walk(take_if_live, &remains, true);
		/* Other code may be freeing one of the rest just now. */
		synchronize_rcu();
	}
	sift(&remains);
	report(watch);
	list_for_each_entry_safe(watched, next, &remains.list, quarantine) {
		forget(watched);
		cond_resched();
	}

	/* Some records may be on their way into quarantine. Pairs with kpool_watched_drop(). */
	for (;;) {
		kpool_run_deferred();
		kpool_quarantine_flush(watch);
		if (!atomic_long_read_acquire(&watch->records))
			break;
		msleep(20);
	}
	/* For walkers of the list, and for whoever is looking at a record. */
	synchronize_rcu();
	kpool_tracker_exit(&watch->tracker);
	kvfree(watch);
}

static int max_records_set(struct kpool_knob *knob, char *text)
{
	unsigned long most;
	int err = kstrtoul(text, 10, &most);

	if (!err)
		WRITE_ONCE(max_records, most);
	return err;
}

static unsigned long max_records_get(struct kpool_knob *knob)
{
	return READ_ONCE(max_records);
}

void kpool_watches_init(void)
{
	static struct kpool_knob knob = {
		"watch", "a whole number", max_records_set, max_records_get
	};

	debugfs_create_file("max_records", 0600, kpool_debugfs_root, &knob, &kpool_knob_fops);
}
