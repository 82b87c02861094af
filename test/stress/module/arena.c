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

struct locked_arena {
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

static struct locked_arena arenas[NR_ARENAS];

void stress_arenas_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_ARENAS; i++) {
		arenas[i].pool = i ? i % 2 : THIRD;
		kpool_arena_init(&arenas[i].arena, stress_pools[arenas[i].pool]);
	}
}

static void verify(const struct locked_arena *locked)
{
	const struct piece *piece;

	for (piece = locked->pieces; piece < locked->pieces + locked->count; piece++)
		expect(!memchr_inv(piece->p, piece->tag, piece->size));
}

static void fill(struct stress_actor *actor, struct piece *piece, void *p, size_t size)
{
	*piece = (struct piece){ p, size, 1 + stress_below(actor, 255) };
	memset(p, piece->tag, size);
}

static bool shares_memory(const struct locked_arena *locked, gfp_t gfp)
{
	return !(locked->pool == THIRD && stress_debug) && !(gfp & __GFP_THISNODE);
}

/* Count a call for @size bytes, which uses @bytes if it can share a block. */
static void count_use(struct locked_arena *locked, size_t bytes, size_t size, gfp_t gfp)
{
	if (!shares_memory(locked, gfp))
		bytes = max3(bytes, size, (size_t)PAGE_SIZE);
	locked->tally.used += bytes;
}

static void check_usage(const struct locked_arena *locked)
{
	const struct tally *tally = &locked->tally;
	size_t usage = kpool_arena_usage(&locked->arena);

	expect_that(usage <= 4 * (tally->used + tally->reserved) + PAGE_SIZE,
		    "an arena holds %zu bytes for %zu used and %zu reserved", usage,
		    tally->used, tally->reserved);
}

static void allocate(struct stress_actor *actor, struct locked_arena *locked, gfp_t gfp)
{
	size_t size = stress_pick_size(actor), align = 1 << stress_below(actor, 8);
	void *p = kpool_arena_alloc_aligned(&locked->arena, size, align, gfp);

	if (!stress_granted(p, locked->pool, size, gfp))
		return;
	expect(IS_ALIGNED((unsigned long)p, align));
	expect(!want_init_on_alloc(gfp) || !memchr_inv(p, 0, size));
	fill(actor, &locked->pieces[locked->count++], p, size);
	count_use(locked, size + align - 1, size, gfp);
	locked->newest = p;
}

static void resize_newest(struct stress_actor *actor, struct locked_arena *locked, gfp_t gfp)
{
	struct piece *piece = &locked->pieces[locked->count - 1];
	size_t size = stress_pick_size(actor);
	void *p;

	if (locked->habit == GROWING && piece->size < GROWN_MAX)
		size = piece->size + 1 + stress_below(actor, 512);
	p = kpool_arena_realloc(&locked->arena, piece->p, piece->size, size, gfp);
	if (!stress_granted(p, locked->pool, size, gfp))
		return;
	expect(!memchr_inv(p, piece->tag, min(size, piece->size)));
	if (p != piece->p && piece->p != locked->newest)
		count_use(locked, size + 7, size, gfp);
	else if (size > piece->size)
		count_use(locked, size - piece->size, size, gfp);
	if (p != piece->p)
		locked->newest = p;
	fill(actor, piece, p, size);
}

static void reserve(struct stress_actor *actor, struct locked_arena *locked, gfp_t gfp)
{
	size_t size = stress_pick_size(actor);

	if (locked->habit == RESERVING)
		size = PAGE_SIZE - 64 + stress_below(actor, 128);
	if (kpool_arena_reserve(&locked->arena, size, gfp)) {
		stress_granted(NULL, locked->pool, max(size, locked->tally.reserved), gfp);
		return;
	}
	locked->tally.reserved = max(locked->tally.reserved, size);
	count_use(locked, 0, locked->tally.reserved, gfp);
	locked->newest = NULL;
}

static void action(void *data)
{
	struct locked_arena *locked = data;

	locked->actions--;
}

static void add_action(struct locked_arena *locked, gfp_t gfp)
{
	locked->actions++;
	if (kpool_arena_add_action_or_reset(&locked->arena, action, locked, gfp)) {
		stress_granted(NULL, locked->pool, ACTION_SIZE, gfp);
		return;
	}
	count_use(locked, ACTION_SIZE + 7, ACTION_SIZE, gfp);
	locked->newest = NULL;
}

static void mark_or_rewind(struct locked_arena *locked)
{
	locked->marked = !locked->marked;
	if (locked->marked) {
		locked->mark = kpool_arena_save(&locked->arena);
		locked->marked_count = locked->count;
		locked->marked_actions = locked->actions;
		locked->marked_tally = locked->tally;
		return;
	}
	verify(locked);
	kpool_arena_rewind(&locked->arena, locked->mark);
	locked->count = locked->marked_count;
	locked->tally = locked->marked_tally;
	locked->newest = NULL;
	expect(locked->actions == locked->marked_actions);
}

static void empty(struct locked_arena *locked, bool destroy)
{
	verify(locked);
	if (destroy)
		kpool_arena_destroy(&locked->arena);
	else
		kpool_arena_reset(&locked->arena);
	expect(!locked->actions && !(destroy && kpool_arena_usage(&locked->arena)));
	locked->count = 0;
	locked->marked_count = 0;
	locked->marked = false;
	locked->tally = (struct tally){};
	locked->newest = NULL;
}

void stress_arena_step(struct stress_actor *actor)
{
	struct locked_arena *locked = &arenas[stress_below(actor, NR_ARENAS)];
	gfp_t gfp = stress_pick_gfp(actor, locked->pool);
	u32 draw = stress_below(actor, 48);
	struct stress_call *call;

	if (!stress_trylock(&locked->lock))
		return;

	call = stress_call_to(locked->pool);
	if (locked->count == NR_PIECES || !draw) {
		empty(locked, stress_below(actor, 2));
		draw = stress_below(actor, 12);
		locked->habit = draw <= GROWING ? draw : MIXING;
	} else if (draw < 4) {
		mark_or_rewind(locked);
	} else if (draw < 6) {
		add_action(locked, gfp);
	} else if (draw < (locked->habit == RESERVING ? 28 : 7)) {
		reserve(actor, locked, gfp);
	} else if (draw < (locked->habit == GROWING ? 46 : 12) &&
		   locked->count > locked->marked_count) {
		resize_newest(actor, locked, gfp);
	} else {
		allocate(actor, locked, gfp);
	}
	stress_call_end(call);
	check_usage(locked);
	actor->operations++;
	stress_unlock(&locked->lock);
}

void stress_arenas_audit(struct stress_books *books)
{
	struct locked_arena *locked;

	for (locked = arenas; locked < arenas + NR_ARENAS; locked++) {
		verify(locked);
		books->arena_bytes[locked->pool] += kpool_arena_usage(&locked->arena);
	}
}

void stress_arenas_free(void)
{
	unsigned int i;

	for (i = 0; i < NR_ARENAS; i++)
		empty(&arenas[i], true);
}
