// SPDX-License-Identifier: GPL-2.0-only
/*
 * A caller that may sleep is not refused while blocks with nothing live in them
 * would make room.
 *
 * Before anyone asks the roomy pool for anything, it books the most that this
 * could pin, and the bookings never pass the limit. So whatever else the pool
 * holds has nothing live in it, and is enough. The workers keep it full of such
 * blocks: on every CPU's lists, idle, and waiting for RCU or for vfree().
 */
#include "stress.h"

#include <linux/jiffies.h>

#define NR_SLOTS	8

/* A small object pins a block of one page, and its refill may have several more in hand. */
#define SMALL_MAX	1024
#define SMALL_COST	(4 * (PAGE_SIZE + 256))

/* kpool gives up on a wait after a second. */
#define LONG_WAIT	(HZ * 9 / 10)

static struct kpool *pool;
static struct kpool_cache *type_safe;
static void *slots[NR_SLOTS];		/* each object here is booked at SMALL_COST */
static atomic_long_t booked;

static unsigned long asking_since[NR_SLEEPERS];	/* in jiffies, or 0 */
static unsigned long long_wait_ended;		/* likewise */
static atomic_long_t crowded, excused;

static bool book(long bytes)
{
	long old = atomic_long_read(&booked);

	do {
		if (old + bytes > ROOMY_LIMIT)
			return false;
	} while (!atomic_long_try_cmpxchg(&booked, &old, old + bytes));
	return true;
}

static void unbook(long bytes)
{
	/* Fully ordered, so that the next to book these bytes sees them freed. */
	atomic_long_sub_return(bytes, &booked);
}

static void use_arena(struct stress_actor *actor, size_t size, gfp_t gfp)
{
	KPOOL_SCOPED_ARENA(arena, pool);

	kpool_arena_alloc(&arena, size, gfp);
	actor->operations += 2;
}

/* Leave memory cached on this CPU. This never sleeps, so it may be refused. */
void stress_litter_step(struct stress_actor *actor)
{
	size_t size = 1 + stress_below(actor, stress_below(actor, 4) ? 256 : SMALL_MAX);
	gfp_t gfp = (stress_below(actor, 2) ? GFP_ATOMIC : GFP_NOWAIT) | __GFP_NOWARN;
	u32 draw = stress_below(actor, 16);
	struct stress_call *call;
	void *p = NULL;

	if (!book(SMALL_COST))
		return;
	call = stress_call_begin(ROOMY_ACCOUNT);
	if (!draw)
		use_arena(actor, size, gfp);
	else if (draw == 1)
		p = kpool_cache_alloc(type_safe, gfp);
	else
		p = kpool_alloc(pool, size, gfp);
	stress_call_end(call);

	if (p) {
		actor->operations += 2;
		/* The object takes its booking into the slot; the old one brings its out. */
		p = xchg(&slots[stress_below(actor, NR_SLOTS)], p);
		if (!p)
			return;
		kpool_free(p);
	}
	unbook(SMALL_COST);
}

/*
 * Whether a wait may have run out for a request that began at @began. Once one
 * has, kpool does not wait for that CPU again until it has answered.
 */
static bool wait_ran_out(unsigned long began)
{
	unsigned long when;
	unsigned int i;

	for (i = 0; i < NR_SLEEPERS; i++) {
		/* Pairs with ask(), so that a long wait is seen in one place or the other. */
		when = smp_load_acquire(&asking_since[i]);
		if (when && time_after_eq(jiffies, when + LONG_WAIT))
			return true;
	}
	when = READ_ONCE(long_wait_ended);
	return when && time_before(began, when + HZ);
}

/* Allocate @size bytes, which are booked, by any of the calls, and free them. */
static void ask(struct stress_actor *actor, unsigned int sleeper, size_t size, bool no_runs)
{
	static const gfp_t flags[] = { GFP_KERNEL, GFP_KERNEL, GFP_NOFS, GFP_NOIO };
	gfp_t gfp = flags[stress_below(actor, ARRAY_SIZE(flags))] | __GFP_NOWARN;
	struct stress_call *call = stress_call_begin(ROOMY_ACCOUNT);
	unsigned long began = jiffies ?: 1;
	u32 draw = stress_below(actor, 8);
	void *objects[2] = {};
	bool granted, exhausted;

	KPOOL_SCOPED_ARENA(arena, pool);

	if (stress_ledger_balance(ROOMY_ACCOUNT) + size > ROOMY_LIMIT)
		atomic_long_inc(&crowded);
	call->no_runs = no_runs;
	WRITE_ONCE(asking_since[sleeper], began);
	if (!draw) {
		granted = kpool_arena_alloc(&arena, size, gfp);
	} else if (draw == 1 && size > SMALL_MAX) {
		/* A reservation may need a block of twice its size. */
		granted = !kpool_arena_reserve(&arena, ALIGN_DOWN(size / 2, PAGE_SIZE), gfp);
	} else if (draw == 2 && size > SMALL_MAX) {
		granted = kpool_alloc_bulk(pool, ALIGN_DOWN(size / 2, PAGE_SIZE), gfp, 2, objects);
	} else {
		objects[0] = kpool_alloc(pool, size, gfp);
		granted = objects[0];
	}
	/* As with kmalloc(), the OOM killer makes no room for such a size. */
	exhausted = call->exhausted && size > PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER;
	stress_call_end(call);

	if (granted)
		kpool_free_bulk(ARRAY_SIZE(objects), objects);
	else if (expect_that(exhausted || wait_ran_out(began),
			     "%zu bytes (%pGg, call %u) refused after %u ms, though all that is live leaves room",
			     size, &gfp, draw, jiffies_to_msecs(jiffies - began)))
		atomic_long_inc(&excused);

	if (time_after_eq(jiffies, began + LONG_WAIT))
		WRITE_ONCE(long_wait_ended, jiffies ?: 1);
	/* Pairs with wait_ran_out(). */
	smp_store_release(&asking_since[sleeper], 0);
	actor->operations += 2;
}

/*
 * Ask for most of the room that is left, and then for a small object. Sometimes
 * ask for vmalloc memory several times over: a real-time caller keeps the worker
 * that calls vfree() off its CPU meanwhile.
 */
void stress_room_step(struct stress_actor *actor, unsigned int sleeper)
{
	long pages = (ROOMY_LIMIT - atomic_long_read(&booked)) >> PAGE_SHIFT;
	bool no_runs = !stress_below(actor, 4);
	unsigned int i;

	pages -= stress_below(actor, pages / 2);
	if (pages < 8 || !book(pages << PAGE_SHIFT))
		return;
	for (i = 0; i < (no_runs ? 3 : 1); i++)
		ask(actor, sleeper, pages << PAGE_SHIFT, no_runs);
	ask(actor, sleeper, 1 + stress_below(actor, SMALL_MAX), false);
	unbook(pages << PAGE_SHIFT);
}

void stress_room_report(struct stress_limits *seen)
{
	seen->crowded = atomic_long_read(&crowded);
	seen->excused = atomic_long_read(&excused);
}

int stress_room_init(void)
{
	pool = kpool_create("roomy", &(struct kpool_options){
		.max_small = SMALL_MAX, .limit = ROOMY_LIMIT });
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	type_safe = kpool_cache_create(pool, "item", 200, &(struct kpool_cache_options){
		.flags = KPOOL_TYPESAFE_BY_RCU });
	return PTR_ERR_OR_ZERO(type_safe);
}

void stress_room_exit(void)
{
	kpool_free_bulk(NR_SLOTS, slots);
	stress_retire(pool);
}
