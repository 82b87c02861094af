// SPDX-License-Identifier: GPL-2.0-only
/*
 * A debug pool's objects.
 *
 * Each has a block of its own, all the rest of which is red zone:
 *
 *	| 16 bytes or more | the object | 16 bytes or more |
 *
 * Its record lies elsewhere, out of an overrun's reach. A freed block is filled
 * with poison and waits in its pool's quarantine, so a late write or a second
 * free finds the record still there.
 */
#include <linux/poison.h>

#include "block/defer.h"
#include "cache/cache.h"
#include "check/events.h"
#include "check/finding.h"
#include "check/guard.h"

#define KPOOL_QUARANTINE	SZ_1M
#define KPOOL_FAULT_KFREE	"given to kfree() instead of kpool_free()"

struct kpool_guard {
	union {
		struct kpool_deferred deferred;	/* while it waits for RCU, before its quarantine */
		struct list_head quarantine;	/* &kpool_debug.lock */
	};
	struct kpool_record record;	/* its size is written under its lock */
	const char *freed_by;		/* NULL while it is live; set under the record's lock */
	unsigned long freer;		/* the caller that freed it; set with @freed_by */
	void *block;
	struct kpool_block_info info;
};

static_assert(sizeof(struct kpool_guard) <= KPOOL_GUARD_BYTES);

/* In &kpool_guard.freed_by: only the address of the code that freed it is known. */
static const char unnamed[] = "";

static struct kpool *pool_of(const struct kpool_guard *guard)
{
	return container_of(guard->record.site->tracker->account, struct kpool, account);
}

/* NULL if there is no @record, or it is a watched module's. */
static struct kpool_guard *to_guard(struct kpool_record *record)
{
	if (!record || record->site->tracker->lost != kpool_guard_lost)
		return NULL;
	return container_of(record, struct kpool_guard, record);
}

/* Who freed @guard, or NULL. This may be written to the @size bytes at @name. */
static const char *freed_by(const struct kpool_guard *guard, char *name, size_t size)
{
	if (guard->freed_by != unnamed)
		return guard->freed_by;
	snprintf(name, size, "%pS", (void *)guard->freer);
	return name;
}

/* @caller is who has met the fault, or 0 if that is who freed the object. */
#define report(what, guard, caller, ...) do {						\
	const struct kpool_guard *__guard = (guard);					\
	char __name[80];								\
											\
	kpool_report(what, &__guard->record, freed_by(__guard, __name, sizeof(__name)),	\
		     caller, __VA_ARGS__);						\
} while (0)

static void *block_end(const struct kpool_guard *guard)
{
	return guard->block + guard->info.capacity;
}

static bool is_object(const struct kpool_guard *guard)
{
	return guard->info.flags & KPOOL_BLOCK_OBJECT;
}

static size_t cost(const struct kpool_guard *guard)
{
	return guard->info.held + KPOOL_GUARD_BYTES;
}

/* Add @guard to the figures of its site and its pool, or with a @sign of -1 subtract it. */
static void count(const struct kpool_guard *guard, long sign)
{
	kpool_record_count(&guard->record, sign);
	kpool_count(pool_of(guard), KPOOL_OTHER_BLOCKS, -sign);
	kpool_count_raw(pool_of(guard), sign,
			is_object(guard) ? ALIGN(guard->record.size, 8) : cost(guard));
}

/*
 * Allocate an object for @req, with @room bytes to grow into. @info is as for
 * kpool_raw_alloc(), and @block receives the block.
 */
void *kpool_guard_alloc(struct kpool *pool, struct kpool_request *req, size_t room,
			struct kpool_block_info *info, void **block)
{
	size_t front = max_t(size_t, KPOOL_RED_ZONE, req->align);
	size_t bytes = front + room + KPOOL_RED_ZONE;
	gfp_t gfp = kpool_gfp_metadata(req->gfp);
	struct kpool_guard *guard;

	if (!kpool_raw_possible(req, bytes))
		return NULL;
	if (!kpool_charge(pool, KPOOL_GUARD_BYTES, req))
		goto refused;
	guard = kzalloc(KPOOL_GUARD_BYTES, gfp);
	if (!guard)
		goto uncharge;
	guard->record.site = kpool_site_here(&pool->debug->tracker, req->caller, KPOOL_STACK_OWN,
					     gfp);
	if (!guard->record.site)
		goto free_guard;
	info->flags |= KPOOL_BLOCK_GUARDED;
	*block = kpool_raw_alloc(pool, req, bytes, info);
	if (!*block)
		goto free_guard;

	guard->block = *block;
	guard->info = *info;
	guard->record.object = *block + front;
	guard->record.size = req->size;
	memset(*block, KPOOL_RED, front);
	memset(guard->record.object + req->size, KPOOL_RED, info->capacity - front - req->size);
	kpool_poison(*block, info->capacity, KPOOL_POISON_REDZONE);
	kpool_unpoison(guard->record.object, req->size);
	count(guard, 1);
	kpool_record_add(&guard->record);
	trace_kpool_object_alloc(&pool->account, *block + front, req->size, req->caller);
	return *block + front;

free_guard:
	kfree(guard);
uncharge:
	kpool_uncharge(pool, KPOOL_GUARD_BYTES);
refused:
	/* Whichever charge the limit refused, the request needs both. */
	req->charge = kpool_guard_cost(room, req->align);
	return NULL;
}

static void release(struct kpool_guard *guard)
{
	void *written = kpool_find_damage(guard->block, block_end(guard), POISON_FREE);
	struct kpool *pool = pool_of(guard);

	if (written)
		report("write-after-free", guard, 0, "write after free at offset %td",
		       written - guard->record.object);

	kpool_record_remove(&guard->record);
	kpool_raw_free(pool, guard->block, &guard->info);
	kfree(guard);
	kpool_uncharge(pool, KPOOL_GUARD_BYTES);
}

/* Unless @keep is 0 the newest object stays, however large it is. */
static struct kpool_guard *take_oldest(struct kpool *pool, size_t keep)
{
	struct kpool_debug *debug = pool->debug;
	struct kpool_guard *oldest = NULL;
	unsigned long flags;

	spin_lock_irqsave(&debug->lock, flags);
	if (pool->quarantined > keep && !(keep && list_is_singular(&debug->quarantine))) {
		oldest = list_first_entry(&debug->quarantine, typeof(*oldest), quarantine);
		list_del(&oldest->quarantine);
		WRITE_ONCE(pool->quarantined, pool->quarantined - cost(oldest));
	}
	spin_unlock_irqrestore(&debug->lock, flags);
	return oldest;
}

/* Release the oldest objects in quarantine until at most @keep bytes are left. */
void kpool_guard_flush(struct kpool *pool, size_t keep)
{
	/* Counted first, since other CPUs may be adding as fast as this one takes. */
	long excess = READ_ONCE(pool->quarantined) - keep;
	struct kpool_guard *guard;

	while (excess > 0 && (guard = take_oldest(pool, keep))) {
		excess -= cost(guard);
		release(guard);
	}
}

/*
 * A report may come after the code that freed the object is gone, so keep its
 * name. This may allocate, which a free by RCU must not: that leaves it for later.
 */
static void name_freer(struct kpool_guard *guard)
{
	struct kpool_site *site = kpool_site_get(guard->record.site->tracker, &guard->freer, 1,
						 __GFP_HIGH | __GFP_NOWARN);

	if (site)
		WRITE_ONCE(guard->freed_by, kpool_next_name(site->names));
}

/* Poison a freed object's block, and keep it for a while. */
static void quarantine(struct kpool_guard *guard)
{
	struct kpool *pool = pool_of(guard);
	size_t bytes = cost(guard);	/* once it is listed, another CPU may release it */

	name_freer(guard);
	kpool_unpoison(guard->block, guard->info.capacity);
	memset(guard->block, POISON_FREE, guard->info.capacity);
	kpool_poison_freed(guard->block, guard->info.capacity);

	scoped_guard(spinlock_irqsave, &pool->debug->lock) {
		list_add_tail(&guard->quarantine, &pool->debug->quarantine);
		WRITE_ONCE(pool->quarantined, pool->quarantined + bytes);
	}

	kpool_guard_flush(pool, KPOOL_QUARANTINE);
	if (bytes > KPOOL_QUARANTINE || READ_ONCE(pool->retired))
		kpool_start_timer(pool, KPOOL_LATER);
}

static void quarantine_deferred(struct kpool_deferred *deferred)
{
	struct kpool_guard *guard = container_of(deferred, struct kpool_guard, deferred);
	struct kpool *pool = pool_of(guard);
	size_t bytes = cost(guard);

	rcu_read_lock();
	quarantine(guard);
	kpool_defer_done(pool, bytes, false);
	rcu_read_unlock();
}

static void quarantine_rcu(struct kpool_deferred *deferred)
{
	if (cost(container_of(deferred, struct kpool_guard, deferred)) > KPOOL_RIPE_BYTES)
		kpool_defer(deferred, quarantine_deferred, KPOOL_NOW);
	else
		quarantine_deferred(deferred);
}

/* Mark @guard as freed by @caller, with its record's lock held. */
static void mark_freed(struct kpool_guard *guard, unsigned long caller)
{
	guard->freer = caller;
	guard->freed_by = unnamed;
}

/* @guard is marked as freed, and is the caller's alone. The caller is within rcu_read_lock(). */
static void free_guarded(struct kpool_guard *guard, unsigned long caller, bool rcu)
{
	struct kpool_cache *cache = kpool_owner_cache(&guard->info);
	void *end = guard->record.object + guard->record.size;
	void *under = kpool_find_damage(guard->block, guard->record.object, KPOOL_RED);
	void *over = kpool_find_damage(end, block_end(guard), KPOOL_RED);
	struct kpool *pool = pool_of(guard);

	if (under)
		report("overrun", guard, 0, "underrun at offset %td",
		       under - guard->record.object);
	if (over)
		report("overrun", guard, 0, "overrun at offset %td", over - guard->record.object);

	trace_kpool_object_free(&pool->account, guard->record.object, guard->record.size, caller);
	if (!rcu)
		debug_check_no_locks_freed(guard->record.object, guard->record.size);
	count(guard, -1);
	if (rcu || (cache && cache->typesafe))
		kpool_defer_block(pool, cost(guard), &guard->deferred, quarantine_rcu);
	else
		quarantine(guard);
	if (cache)
		atomic_long_dec(&cache->nr_large);
}

/* A pointer that is no live object of a pool, and a copy of the guard whose block it is in. */
struct kpool_stray {
	const void *p;
	struct kpool_guard seen;
};

static bool holds_stray(struct kpool_record *record, void *data)
{
	struct kpool_guard *guard = to_guard(record);
	struct kpool_stray *stray = data;

	if (!guard || stray->p < guard->block || stray->p >= block_end(guard))
		return false;
	/* It may be entering quarantine. */
	stray->seen = data_race(*guard);
	return true;
}

/*
 * Find the live pool object that starts at @p, and mark it as freed if
 * @freeing. Returns ERR_PTR(-ENOENT) if @p is in no guarded block, and
 * ERR_PTR(-EINVAL) after a report. The caller is within rcu_read_lock().
 */
static struct kpool_guard *find_live(const void *p, bool freeing, unsigned long caller)
{
	struct kpool_stray stray = { .p = p };
	struct kpool_guard *guard = NULL, *seen = &stray.seen;
	bool valid = false;

	if (kpool_record_may_exist(p)) {
		scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
			guard = to_guard(kpool_record_find(p));
			valid = guard && !guard->freed_by && is_object(guard);
			if (valid && freeing)
				mark_freed(guard, caller);
			else if (!valid && guard)
				holds_stray(&guard->record, &stray);
		}
	}
	if (valid)
		return guard;

	/* The caller has made a mistake, so there is time to look at every record. */
	if (!guard && !kpool_records_walk(holds_stray, &stray, false))
		return ERR_PTR(-ENOENT);
	if (!is_object(seen))
		report("wrong-free", seen, caller, "arena memory used as a pool object");
	else if (p != seen->record.object)
		report("interior-free", seen, caller, "pointer into the middle, at offset %td",
		       p - seen->record.object);
	else
		report("double-free", seen, caller, "%s",
		       freeing ? "double free" : "realloc after free");
	return ERR_PTR(-EINVAL);
}

/* Find the guard of an arena's @block, and mark it as freed. Its object lies at a power of two. */
static struct kpool_guard *find_block(const void *block, unsigned long caller)
{
	struct kpool_guard *guard = NULL;
	size_t front;

	for (front = KPOOL_RED_ZONE; !guard && front <= PAGE_SIZE; front *= 2) {
		scoped_guard(raw_spinlock_irqsave, kpool_record_lock(block + front)) {
			guard = to_guard(kpool_record_find(block + front));
			if (guard && guard->block == block)
				mark_freed(guard, caller);
			else
				guard = NULL;
		}
	}
	return guard ?: ERR_PTR(-ENOENT);
}

static void check_call(struct kpool_guard *guard, const struct kpool_free_call *call)
{
	struct kpool_cache *cache = kpool_owner_cache(&guard->info);
	const char *fault = kpool_typed_free_fault(cache, call->pool, call->cache);

	if (call->wipe && cache && cache->head.entry_offset)
		report("wrong-free", guard, 0, KPOOL_FAULT_WIPE);
	else if (fault)
		report("wrong-free", guard, 0, "%s", fault);
	else if (call->pool && call->pool != pool_of(guard))
		report("wrong-free", guard, 0, "freed to the wrong pool, %s",
		       call->pool->account.name);
	else if (call->pool && call->size != guard->record.size)
		report("wrong-free", guard, 0, "freed with the wrong size, %zu", call->size);
}

/* False if @p is in no guarded block. */
bool kpool_guard_free(const void *p, struct kpool_free_call call)
{
	struct kpool_guard *guard;

	rcu_read_lock();
	guard = call.arena ? find_block(p, call.caller) : find_live(p, true, call.caller);
	if (!IS_ERR(guard)) {
		check_call(guard, &call);
		free_guarded(guard, call.caller, call.rcu);
	}
	rcu_read_unlock();
	return guard != ERR_PTR(-ENOENT);
}

/*
 * Get the pool and size of @p, for a realloc by @caller. Errors are as for find_live().
 * A @caller of 0 only asks: it gets the size, or -ENOENT, and nothing is reported.
 */
int kpool_guard_find(const void *p, struct kpool **pool, size_t *size, unsigned long caller)
{
	struct kpool_guard *guard;

	if (!caller) {
		if (!kpool_record_may_exist(p))
			return -ENOENT;
		scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
			guard = to_guard(kpool_record_find(p));
			*size = guard ? guard->record.size : 0;
		}
		return guard ? 0 : -ENOENT;
	}

	rcu_read_lock();
	guard = find_live(p, false, caller);
	rcu_read_unlock();
	if (IS_ERR(guard))
		return PTR_ERR(guard);
	if (kpool_owner_cache(&guard->info)) {
		report("wrong-free", guard, caller, "realloc of a cache's object");
		return -EINVAL;
	}
	*pool = pool_of(guard);
	*size = guard->record.size;
	return 0;
}

static void forget_kfreed(struct kpool_deferred *deferred)
{
	struct kpool_guard *guard = container_of(deferred, struct kpool_guard, deferred);
	struct kpool *pool = pool_of(guard);
	size_t bytes = cost(guard);

	if (!(guard->info.flags & KPOOL_BLOCK_PAGES))
		kpool_index_remove(guard->block);
	kfree(guard);

	kpool_count(pool, KPOOL_OTHER_BLOCKS, -1);
	rcu_read_lock();
	kpool_uncharge(pool, bytes);
	kpool_defer_done(pool, bytes, false);
	rcu_read_unlock();
}

/*
 * A probe has seen @caller give a guarded object to kfree(), which it cannot stop.
 * Who has the memory afterwards is anyone's guess, so kpool never touches it again.
 * An arena still has the block on its chain, and so its record is put back.
 */
void kpool_guard_lost(struct kpool_record *record, unsigned long caller)
{
	struct kpool_guard *guard = to_guard(record);
	struct kpool_cache *cache = kpool_owner_cache(&guard->info);

	/* The kernel is using the address again, and that has been reported before. */
	if (!caller && !is_object(guard))
		return;
	report("wrong-free", guard, caller ?: _RET_IP_, KPOOL_FAULT_KFREE);
	if (!is_object(guard) && !READ_ONCE(guard->freed_by))
		kpool_record_add(record);
	if (!is_object(guard) || cmpxchg(&guard->freed_by, NULL, "kfree()"))
		return;
	count(guard, -1);
	kpool_defer_block(pool_of(guard), cost(guard), &guard->deferred, forget_kfreed);
	if (cache)
		atomic_long_dec(&cache->nr_large);
}

/* A watched module's @caller has been stopped from giving @p to kfree(). The object stays live. */
void kpool_guard_report_kfree(const void *p, unsigned long caller)
{
	struct kpool_stray stray = { .p = p };
	bool found;

	rcu_read_lock();
	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p))
		found = holds_stray(kpool_record_find(p), &stray);
	if (found)
		report("wrong-free", &stray.seen, caller, KPOOL_FAULT_KFREE);
	rcu_read_unlock();
}

/* Resize @p in place, if it is in a guarded block of @kind that has the room. */
bool kpool_guard_resize(const void *p, size_t size, unsigned int kind, unsigned long caller)
{
	struct kpool_guard *guard;
	size_t old_size = 0;
	void *over;

	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
		guard = to_guard(kpool_record_find(p));
		if (guard && !guard->freed_by && (guard->info.flags & kind) &&
		    size <= block_end(guard) - p - KPOOL_RED_ZONE)
			old_size = guard->record.size;
	}
	if (!old_size)
		return false;

	if (size > old_size) {
		over = kpool_find_damage(guard->record.object + old_size,
					 guard->record.object + size, KPOOL_RED);
		if (over)
			report("overrun", guard, caller, "overrun at offset %td", over - p);
		kpool_unpoison(p + old_size, size - old_size);
		kpool_mark_uninit(p + old_size, size - old_size);
	} else {
		memset(guard->record.object + size, KPOOL_RED, old_size - size);
		kpool_unpoison_only(p, size, ALIGN(old_size, 8));
	}
	atomic_long_add(size - old_size, &guard->record.site->bytes);
	if (is_object(guard))
		kpool_count(pool_of(guard), KPOOL_RAW_BYTES, ALIGN(size, 8) - ALIGN(old_size, 8));

	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p))
		guard->record.size = size;
	return true;
}
