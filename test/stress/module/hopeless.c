// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing is evicted, or even released, for a request that could never fit.
 *
 * The full pool is a cache that evicts to admit. The boundless one has no limit,
 * so only a request's flags and the machine's size make it hopeless there.
 */
#include "stress.h"

#define NR_ENTRIES	32
#define BULK		16
#define OLD_SIZE	(FULL_LIMIT / 4)
#define SETUP_GFP	(GFP_NOWAIT | __GFP_NOWARN)

#define NOFAIL_HANDLER_CALLS	64

enum way {
	ABOVE_LIMIT, BULK_TOTAL, REALLOC, ARENA_ALLOC, ARENA_RESERVE, ARENA_REALLOC,
	BEYOND_FLAGS, BEYOND_MACHINE, NR_REQUESTS
};

static const char *const names[NR_REQUESTS] = {
	[ABOVE_LIMIT] = "a request above the limit",
	[BULK_TOTAL] = "a bulk call above the limit",
	[REALLOC] = "a realloc whose two blocks are above the limit",
	[ARENA_ALLOC] = "an allocation that takes an arena above the limit",
	[ARENA_RESERVE] = "a reservation that takes an arena above the limit",
	[ARENA_REALLOC] = "a realloc that takes an arena above the limit",
	[BEYOND_FLAGS] = "a request beyond its flags",
	[BEYOND_MACHINE] = "a request beyond the machine",
};

static struct kpool *full, *boundless;
static void *entries[NR_ENTRIES];
static atomic_long_t refused;

/* With __GFP_NOFAIL it always claims success, so that only kpool can end the calls. */
static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct stress_call *call = stress_this_call();
	unsigned int i;

	if (expect(call))
		call->handler_calls++;
	for (i = 0; i < NR_ENTRIES; i++) {
		void *p = READ_ONCE(entries[i]) ? xchg(&entries[i], NULL) : NULL;

		if (p) {
			kpool_free(p);
			return true;
		}
	}
	return gfp & __GFP_NOFAIL;
}

static struct kpool_oom_handler evicter = { .reclaim = evict };

static void admit(struct stress_actor *actor)
{
	struct stress_call *call = stress_call_begin(FULL_ACCOUNT);
	void *p = kpool_alloc(full, PAGE_SIZE >> stress_below(actor, 3), SETUP_GFP);

	stress_call_end(call);
	kpool_free(xchg(&entries[stress_below(actor, NR_ENTRIES)], p));
	actor->operations += 2;
}

/* A size above @most, and half the time by just a byte. */
static size_t above(struct stress_actor *actor, size_t most)
{
	return most + 1 + (stress_below(actor, 2) ? stress_below(actor, OLD_SIZE) : 0);
}

/* @old has OLD_SIZE bytes, and is in @arena if the request is an arena's. */
static bool granted(struct stress_actor *actor, enum way request, gfp_t gfp,
		    struct kpool_arena *arena, void *old)
{
	size_t rest = FULL_LIMIT - kpool_arena_usage(arena);
	void *batch[BULK];

	switch (request) {
	case ABOVE_LIMIT:
		return kpool_alloc(full, above(actor, FULL_LIMIT), gfp);
	case BULK_TOTAL:
		return kpool_alloc_bulk(full, above(actor, FULL_LIMIT / BULK), gfp, BULK, batch);
	case REALLOC:
		return kpool_realloc(full, old, above(actor, FULL_LIMIT - OLD_SIZE), gfp);
	case ARENA_ALLOC:
		return kpool_arena_alloc(arena, above(actor, rest), gfp);
	case ARENA_RESERVE:
		return !kpool_arena_reserve(arena, above(actor, rest), gfp);
	case ARENA_REALLOC:
		return kpool_arena_realloc(arena, old, OLD_SIZE, above(actor, rest), gfp);
	case BEYOND_FLAGS:
		/* vmalloc memory is not for a caller that cannot sleep, or that names its node. */
		if (gfpflags_allow_blocking(gfp))
			gfp |= __GFP_THISNODE;
		return kpool_alloc(boundless, above(actor, KMALLOC_MAX_SIZE), gfp);
	default:
		return kpool_alloc(boundless, above(actor, totalram_pages() << PAGE_SHIFT), gfp);
	}
}

static void ask_in_vain(struct stress_actor *actor, enum way request)
{
	gfp_t gfp = stress_pick_gfp(actor, PLAIN);
	struct stress_call *call = stress_call_begin(FULL_ACCOUNT);
	void *old = ZERO_SIZE_PTR;

	KPOOL_SCOPED_ARENA(arena, full);

	if (request == REALLOC)
		old = kpool_alloc(full, OLD_SIZE, SETUP_GFP);
	else if (request >= ARENA_ALLOC && request <= ARENA_REALLOC)
		old = kpool_arena_alloc(&arena, OLD_SIZE, SETUP_GFP);
	stress_call_end(call);
	if (!old)
		return;

	call = stress_call_begin(FULL_ACCOUNT);
	if (!expect(!granted(actor, request, gfp, &arena, old)))
		old = NULL;
	expect_that(!call->handler_calls && !call->frees,
		    "%s (%pGg) made %u handler calls and %u frees", names[request], &gfp,
		    call->handler_calls, call->frees);
	stress_call_end(call);
	if (request == REALLOC)
		kpool_free(old);
	atomic_long_inc(&refused);
	actor->operations++;
}

void stress_hopeless_step(struct stress_actor *actor)
{
	admit(actor);
	ask_in_vain(actor, stress_below(actor, NR_REQUESTS));
}

/* The limit never makes this request hopeless. What it takes is on no account. */
void stress_nofail_step(struct stress_actor *actor)
{
	struct stress_call *call = stress_call_begin(NO_ACCOUNT);
	void *p = kpool_alloc(full, above(actor, FULL_LIMIT), GFP_KERNEL | __GFP_NOFAIL);

	expect(p);
	expect(call->handler_calls <= NOFAIL_HANDLER_CALLS);
	stress_call_end(call);
	kpool_free(p);
	actor->operations += 2;
}

void stress_hopeless_report(struct stress_limits *seen)
{
	seen->hopeless = atomic_long_read(&refused);
}

int stress_hopeless_init(void)
{
	full = kpool_create("full", &(struct kpool_options){
		.max_small = 2 * PAGE_SIZE, .limit = FULL_LIMIT });
	boundless = kpool_create("boundless", NULL);
	if (IS_ERR(full) || IS_ERR(boundless))
		return -ENOMEM;
	kpool_set_oom_handler(full, &evicter);
	kpool_set_oom_handler(boundless, &evicter);
	return 0;
}

void stress_hopeless_exit(void)
{
	kpool_free_bulk(NR_ENTRIES, entries);
	stress_retire(full);
	stress_retire(boundless);
}
