// SPDX-License-Identifier: GPL-2.0-only
/*
 * The frees of a watched module's objects: its own, which are judged before the kernel
 * gets them, and other code's, which a probe can only see.
 *
 * Whoever ends the state KPOOL_LIVE, or takes a live record out of the table, owns that
 * record. Anyone else may read it within RCU.
 */
#include "block/defer.h"
#include "check/finding.h"
#include "check/guard.h"
#include "check/watch.h"

#include "check/events.h"

/* How often a no-lock free tries a lock, which the code that it interrupted may hold. */
#define KPOOL_LOCK_TRIES	1000

/* Who freed @watched, or NULL. This may be written to the @size bytes at @name. */
const char *kpool_freed_by(const struct kpool_watched *watched, char *name, size_t size)
{
	const char *saved = READ_ONCE(watched->freed_by);
	unsigned long freer = READ_ONCE(watched->freer);

	if (saved || !freer)
		return saved;
	snprintf(name, size, "%pS", (void *)freer);
	return name;
}

static void report_double_free(const struct kpool_watched *watched, unsigned long caller)
{
	char name[80];

	kpool_report("double-free", &watched->record, kpool_freed_by(watched, name, sizeof(name)),
		     caller, "double free");
}

/* A record can outlast its object only if a probe sees each allocation of that address. */
static bool is_remembered(const struct kpool_watched *watched)
{
	return watched->shape.kind->remembered && KPOOL_ALLOCATIONS_ARE_TRACED &&
	       !is_vmalloc_addr(watched->record.object);
}

/* See &kpool_lost_fn. */
void kpool_watch_lost(struct kpool_record *record, unsigned long freed_by)
{
	struct kpool_watched *watched = kpool_to_watched(record);

	/* The quarantine owns this record, and will find that the memory has gone. */
	if (record->state != KPOOL_LIVE) {
		if (record->state == KPOOL_HELD)
			report_double_free(watched, freed_by);
		return;
	}

	if (!watched->shape.kind->handed_on)
		kpool_escape_add(record->site, freed_by);
	kpool_watched_uncount(watched);
	if (!freed_by || !is_remembered(watched)) {
		kpool_watched_drop(watched);
		return;
	}
	WRITE_ONCE(watched->freer, freed_by);
	WRITE_ONCE(record->state, KPOOL_GONE);
	kpool_record_add(record);
	kpool_defer(&watched->deferred, kpool_quarantine_add_deferred, KPOOL_LATER);
}

/* The object that starts at @start and has @p in it, or NULL. */
static struct kpool_watched *find_around(const void *start, const void *p)
{
	struct kpool_watched *watched = kpool_watched_find(start);

	if (IS_ERR_OR_NULL(watched) || p >= start + watched->record.size ||
	    !(watched->shape.kind->freed_by & KPOOL_BY_ADDRESS) ||
	    READ_ONCE(watched->record.state) == KPOOL_GONE)
		return NULL;
	if (watched->shape.kind->is_owned && !watched->shape.kind->is_owned(watched))
		return NULL;
	return watched;
}

/* The object that @p points into, or NULL. Most often @p is simply other code's object. */
static struct kpool_watched *find_outer(const void *p, const struct kpool_free *call)
{
	struct kpool_watched *outer = NULL;
	unsigned long at = (unsigned long)p;
	size_t step = 0, reach = 0, back;

	if (is_vmalloc_addr(p)) {
		step = PAGE_SIZE;
		reach = READ_ONCE(kpool_largest_vmalloc);
	} else if (call->cache) {
		step = sizeof(long);
		reach = kmem_cache_size(call->cache);
	}
	for (back = step ? at % step ?: step : 0; !outer && back < reach; back += step) {
		outer = find_around(p - back, p);
		/* There is a page that is not mapped between any two objects of vmalloc. */
		if (step == PAGE_SIZE && !vmalloc_to_page(p - back))
			break;
	}

	/* With its red zone, an object of kmalloc is aligned to its size. */
	while (!outer && !step && at && (at & -at) < KMALLOC_MAX_SIZE) {
		at &= at - 1;
		outer = find_around((void *)at, p);
	}
	return outer;
}

static void report_wrong_free(const struct kpool_watched *watched, const struct kpool_free *call)
{
	bool right_way = watched->shape.kind->freed_by & call->way;

	kpool_report("wrong-free", &watched->record, NULL, call->caller, "%s given to %s()%s",
		     watched->shape.kind->name, call->function,
		     right_way ? " with the wrong cache or order" : "");
}

/* @p has no record. Returns 0 if it is other code's object, or else -EINVAL after a report. */
static int check_stray(const void *p, const struct kpool_free *call)
{
	bool by_address = call->way & KPOOL_BY_ADDRESS;
	const void *alias = by_address && virt_addr_valid(p) ? virt_to_page(p) : call->alias;
	struct kpool_watched *watched = kpool_watched_find(alias);

	if (!IS_ERR_OR_NULL(watched) && READ_ONCE(watched->record.state) != KPOOL_GONE) {
		report_wrong_free(watched, call);
	} else {
		watched = by_address ? find_outer(p, call) : NULL;
		if (!watched)
			return 0;
		kpool_report("interior-free", &watched->record, NULL, call->caller,
			     "pointer into the middle, at offset %td, given to %s()",
			     p - watched->record.object, call->function);
	}
	WRITE_ONCE(watched->excused, true);
	return -EINVAL;
}

/* Whether the object of @call may be one of kmalloc_nolock() that got no record. */
static bool may_be_unseen(const struct kpool_free *call)
{
	struct kpool_watch *watch = kpool_watch_at(call->caller);

	return call->nolock || (watch && atomic_long_read(&watch->missed));
}

/*
 * Judge the free of @p, within RCU. Returns its live record; NULL if it is other code's
 * object; or ERR_PTR() after a report. @right is cleared after a report of a wrong free.
 */
static struct kpool_watched *judge(const void *p, const struct kpool_free *call, bool *right)
{
	struct kpool_watched *watched = kpool_watched_find(p);
	const struct kpool_kind *kind;
	enum kpool_state state;

	if (!watched)
		return ERR_PTR(check_stray(p, call));
	if (IS_ERR(watched)) {
		kpool_guard_report_kfree(p, call->caller);
		return watched;
	}

	kind = watched->shape.kind;
	state = READ_ONCE(watched->record.state);
	*right = (kind->freed_by & call->way) && (!kind->fits || kind->fits(watched, call));
	/* Another kind of object, or one of kmalloc_nolock(), may have come here unseen. */
	if (state == KPOOL_GONE && (!*right || may_be_unseen(call)))
		return NULL;
	if (state != KPOOL_LIVE) {
		report_double_free(watched, call->caller);
		return ERR_PTR(-EINVAL);
	}
	if (kind->is_owned && !kind->is_owned(watched)) {
		kpool_record_lose(p, 0);
		return NULL;
	}
	if (!*right)
		report_wrong_free(watched, call);
	return watched;
}

/* Give @watched its next @state, in or out of the table. False if another call came first. */
static bool claim(struct kpool_watched *watched, enum kpool_state state, bool stays,
		  unsigned long caller)
{
	struct kpool_record *record = &watched->record;
	struct kpool_watch *owner = kpool_watch_of(record->site), *freer;
	bool live;

	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(record->object)) {
		live = record->state == KPOOL_LIVE && !hlist_unhashed(&record->node);
		if (live) {
			WRITE_ONCE(watched->freer, caller);
			WRITE_ONCE(record->state, state);
			if (!stays)
				hlist_del_init(&record->node);
		}
	}
	if (!live)
		return false;

	trace_kpool_object_free(&owner->account, record->object, record->size, caller);
	freer = kpool_watch_at(caller);
	if (freer && freer != owner && !watched->shape.kind->handed_on)
		kpool_escape_add(record->site, caller);
	kpool_watched_uncount(watched);
	kpool_red_zone_check(watched, caller);
	return true;
}

/* Returns true if the kernel is to get the object; false if it is quarantined, or freed twice. */
static bool free_live(struct kpool_watched *watched, const struct kpool_free *call)
{
	const struct kpool_kind *kind = watched->shape.kind;
	/* A cache may be destroyed while its objects wait for RCU, if the kernel has them. */
	bool hold = kind->free && !watched->shape.scarce &&
		    !(call->rcu && (kind->freed_by & KPOOL_BY_CACHE));
	bool stays = hold || (!kind->free && is_remembered(watched));

	if (!claim(watched, hold ? KPOOL_HELD : KPOOL_GONE, stays, call->caller)) {
		/* It may only have been forgotten, as its module is going. */
		if (READ_ONCE(watched->record.state) == KPOOL_LIVE)
			return true;
		report_double_free(watched, call->caller);
		return false;
	}

	if (!stays)
		kpool_watched_drop(watched);
	else if (call->rcu)
		kpool_defer_rcu(&watched->deferred, kpool_quarantine_add_deferred,
				watched->record.size);
	else if (call->nolock)
		kpool_defer(&watched->deferred, kpool_quarantine_add_deferred, KPOOL_LATER);
	else
		kpool_quarantine_add(watched);
	return !hold;
}

/*
 * A watched module makes @call with @p. Returns true if the wrapper is to pass that on.
 * An object that is freed the wrong way leaves the quarantine the right way, or else leaks.
 */
bool kpool_watch_free(const void *p, const struct kpool_free *call)
{
	struct kpool_watched *watched;
	bool pass, right;

	if (ZERO_OR_NULL_PTR(p))
		return true;
	rcu_read_lock();
	watched = judge(p, call, &right);
	if (IS_ERR_OR_NULL(watched)) {
		pass = !watched;
	} else if (right || watched->shape.kind->free) {
		pass = free_live(watched, call) && right;
	} else {
		WRITE_ONCE(watched->excused, true);
		pass = false;
	}
	rcu_read_unlock();
	return pass;
}

/*
 * @call is about to reallocate @p. Returns 0 and a @copy of its record; -ENOENT if it
 * is other code's object; or -EINVAL after a report.
 */
int kpool_watch_check(const void *p, const struct kpool_free *call, struct kpool_watched *copy)
{
	struct kpool_watched *watched;
	bool right = false;

	if (ZERO_OR_NULL_PTR(p))
		return -ENOENT;
	rcu_read_lock();
	watched = judge(p, call, &right);
	if (!IS_ERR_OR_NULL(watched))
		*copy = data_race(*watched);	/* its neighbours may be changing its links */
	rcu_read_unlock();
	if (!watched)
		return -ENOENT;
	return !IS_ERR(watched) && right ? 0 : -EINVAL;
}

/* Drop the record of @p, which @caller is resizing in place, or is giving to the kernel. */
void kpool_watch_forget(const void *p, unsigned long caller)
{
	struct kpool_watched *watched;

	rcu_read_lock();
	watched = kpool_watched_find(p);
	if (!IS_ERR_OR_NULL(watched) && claim(watched, KPOOL_GONE, false, caller))
		kpool_watched_drop(watched);
	rcu_read_unlock();
}

/* Returns 1 if the kernel may have @p, 0 if it must not, or -EBUSY. Interrupts are off. */
static int try_drop(const void *p)
{
	raw_spinlock_t *lock = kpool_record_lock(p);
	struct kpool_watched *watched;
	bool held;

	if (!raw_spin_trylock(lock))
		return -EBUSY;
	watched = kpool_to_watched(kpool_record_find(p));
	held = watched && watched->record.state == KPOOL_HELD;
	if (watched && watched->record.state == KPOOL_LIVE) {
		hlist_del_init(&watched->record.node);
		kpool_watched_uncount(watched);
		kpool_watched_drop(watched);
	}
	raw_spin_unlock(lock);
	return !held;
}

/* As kpool_watch_free(), but in any context, even an NMI. */
bool kpool_watch_free_nolock(const void *p, const struct kpool_free *call)
{
	/* With one CPU a trylock always succeeds, even against the code that an NMI interrupted. */
	unsigned int tries = IS_ENABLED(CONFIG_SMP) || !in_nmi() ? KPOOL_LOCK_TRIES : 0;
	int result = -EBUSY;
	unsigned long flags;

	if (kpool_watch_may_lock())
		return kpool_watch_free(p, call);
	if (!kpool_record_may_exist(p))
		return true;

	local_irq_save(flags);
	while (tries-- && (result = try_drop(p)) < 0)
		cpu_relax();
	local_irq_restore(flags);
	if (result <= 0)
		kpool_watch_miss(call->caller);
	return result;
}
