// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arenas that pass from one context and CPU to another between calls. After
 * each call, the arena's usage must be within the bound in <kpool/arena.h>.
 */
#include "stress.h"

#define NR_ARENAS	12
#define NR_PIECES	48
#define ACTION_SIZE	(3 * sizeof(void *))
#define GROWN_MAX	SZ_16K

/* What an arena mostly does until it is next emptied. The last two are what wastes blocks. */
enum habit { MIXING, RESERVING, GROWING };

/* The terms of the bound. */
struct tally {
	size_t used;
	size_t reserved;	/* the largest reservation, of which no more can be left */
};

struct piece {
	void *p;
	size_t size;
	u8 tag;
};

struct shared_arena {
	unsigned long lock;
	struct kpool_arena arena;
	enum stress_pool pool;
	struct piece pieces[NR_PIECES];
	unsigned int count, actions;
	bool marked;
	struct kpool_arena_mark mark;
	unsigned int marked_count, marked_actions;
	enum habit habit;
	struct tally tally, marked_tally;
	void *newest;		/* or NULL, if anything has been allocated or reserved since */
};

static struct shared_arena arenas[NR_ARENAS];

void stress_arenas_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_ARENAS; i++) {
		arenas[i].pool = i ? i % 2 : THIRD;
		kpool_arena_init(&arenas[i].arena, stress_pools[arenas[i].pool]);
	}
}

static void verify(const struct shared_arena *shared)
{
	const struct piece *piece;

	for (piece = shared->pieces; piece < shared->pieces + shared->count; piece++)
		stress_expect(!memchr_inv(piece->p, piece->tag, piece->size));
}

static void fill(struct stress_actor *actor, struct piece *piece, void *p, size_t size)
{
	*piece = (struct piece){ p, size, 1 + stress_below(actor, 255) };
	memset(p, piece->tag, size);
}

static bool shares_memory(const struct shared_arena *shared, gfp_t gfp)
{
	return !(shared->pool == THIRD && stress_debug) && !(gfp & __GFP_THISNODE);
}

/* Count a call for @size bytes, which uses @bytes if it can share a block. */
static void count_use(struct shared_arena *shared, size_t bytes, size_t size, gfp_t gfp)
{
	if (!shares_memory(shared, gfp))
		bytes = max3(bytes, size, (size_t)PAGE_SIZE);
	shared->tally.used += bytes;
}

static void check_usage(const struct shared_arena *shared)
{
	const struct tally *tally = &shared->tally;
	size_t usage = kpool_arena_usage(&shared->arena);

	stress_expect_that(usage <= 4 * (tally->used + tally->reserved) + PAGE_SIZE,
			   "an arena holds %zu bytes for %zu used and %zu reserved", usage,
			   tally->used, tally->reserved);
}

static void allocate(struct stress_actor *actor, struct shared_arena *shared, gfp_t gfp)
{
	size_t size = stress_pick_size(actor), align = 1 << stress_below(actor, 8);
	void *p = kpool_arena_alloc_aligned(&shared->arena, size, align, gfp);

	if (!stress_granted(p, shared->pool, gfp))
		return;
	stress_expect(IS_ALIGNED((unsigned long)p, align));
	stress_expect(!want_init_on_alloc(gfp) || !memchr_inv(p, 0, size));
	fill(actor, &shared->pieces[shared->count++], p, size);
	count_use(shared, size + align - 1, size, gfp);
	shared->newest = p;
}

static void resize_newest(struct stress_actor *actor, struct shared_arena *shared, gfp_t gfp)
{
	struct piece *piece = &shared->pieces[shared->count - 1];
	size_t size = stress_pick_size(actor);
	void *p;

	if (shared->habit == GROWING && piece->size < GROWN_MAX)
		size = piece->size + 1 + stress_below(actor, 512);
	p = kpool_arena_realloc(&shared->arena, piece->p, piece->size, size, gfp);
	if (!stress_granted(p, shared->pool, gfp))
		return;
	stress_expect(!memchr_inv(p, piece->tag, min(size, piece->size)));
	if (p != piece->p && piece->p != shared->newest)
		count_use(shared, size + 7, size, gfp);
	else if (size > piece->size)
		count_use(shared, size - piece->size, size, gfp);
	if (p != piece->p)
		shared->newest = p;
	fill(actor, piece, p, size);
}

static void reserve(struct stress_actor *actor, struct shared_arena *shared, gfp_t gfp)
{
	size_t size = stress_pick_size(actor);

	if (shared->habit == RESERVING)
		size = PAGE_SIZE - 64 + stress_below(actor, 128);
	if (kpool_arena_reserve(&shared->arena, size, gfp)) {
		stress_granted(NULL, shared->pool, gfp);
		return;
	}
	shared->tally.reserved = max(shared->tally.reserved, size);
	count_use(shared, 0, shared->tally.reserved, gfp);
	shared->newest = NULL;
}

static void action(void *data)
{
	struct shared_arena *shared = data;

	shared->actions--;
}

static void add_action(struct shared_arena *shared, gfp_t gfp)
{
	shared->actions++;
	if (kpool_arena_add_action_or_reset(&shared->arena, action, shared, gfp)) {
		stress_granted(NULL, shared->pool, gfp);
		return;
	}
	count_use(shared, ACTION_SIZE + 7, ACTION_SIZE, gfp);
	shared->newest = NULL;
}

static void mark_or_rewind(struct shared_arena *shared)
{
	shared->marked = !shared->marked;
	if (shared->marked) {
		shared->mark = kpool_arena_save(&shared->arena);
		shared->marked_count = shared->count;
		shared->marked_actions = shared->actions;
		shared->marked_tally = shared->tally;
		return;
	}
	verify(shared);
	kpool_arena_rewind(&shared->arena, shared->mark);
	shared->count = shared->marked_count;
	shared->tally = shared->marked_tally;
	shared->newest = NULL;
	stress_expect(shared->actions == shared->marked_actions);
}

static void empty(struct shared_arena *shared, bool destroy)
{
	verify(shared);
	if (destroy)
		kpool_arena_destroy(&shared->arena);
	else
		kpool_arena_reset(&shared->arena);
	stress_expect(!shared->actions && !(destroy && kpool_arena_usage(&shared->arena)));
	shared->count = 0;
	shared->marked_count = 0;
	shared->marked = false;
	shared->tally = (struct tally){};
	shared->newest = NULL;
}

void stress_arena_step(struct stress_actor *actor)
{
	struct shared_arena *shared = &arenas[stress_below(actor, NR_ARENAS)];
	gfp_t gfp = stress_pick_gfp(actor, shared->pool);
	u32 draw = stress_below(actor, 48);
	struct stress_call *call;

	if (!stress_trylock(&shared->lock))
		return;

	call = stress_call_to(shared->pool);
	if (shared->count == NR_PIECES || !draw) {
		empty(shared, stress_below(actor, 2));
		draw = stress_below(actor, 12);
		shared->habit = draw <= GROWING ? draw : MIXING;
	} else if (draw < 4) {
		mark_or_rewind(shared);
	} else if (draw < 6) {
		add_action(shared, gfp);
	} else if (draw < (shared->habit == RESERVING ? 28 : 7)) {
		reserve(actor, shared, gfp);
	} else if (draw < (shared->habit == GROWING ? 46 : 12) &&
		   shared->count > shared->marked_count) {
		resize_newest(actor, shared, gfp);
	} else {
		allocate(actor, shared, gfp);
	}
	stress_call_end(call);
	check_usage(shared);
	actor->operations++;
	stress_unlock(&shared->lock);
}

void stress_arenas_audit(struct stress_books *books)
{
	struct shared_arena *shared;

	for (shared = arenas; shared < arenas + NR_ARENAS; shared++) {
		verify(shared);
		books->arena_bytes[shared->pool] += kpool_arena_usage(&shared->arena);
	}
}

void stress_arenas_free(void)
{
	unsigned int i;

	for (i = 0; i < NR_ARENAS; i++)
		empty(&arenas[i], true);
}
