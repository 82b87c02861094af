// SPDX-License-Identifier: GPL-2.0-only
/* Arenas that pass from one context and CPU to another between calls. */
#include "stress.h"

#define NR_ARENAS	12
#define NR_PIECES	48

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

static void allocate(struct stress_actor *actor, struct shared_arena *shared, gfp_t gfp)
{
	size_t size = stress_pick_size(actor), align = 1 << stress_below(actor, 8);
	void *p = kpool_arena_alloc_aligned(&shared->arena, size, align, gfp);

	if (!stress_granted(p, shared->pool, gfp))
		return;
	stress_expect(IS_ALIGNED((unsigned long)p, align));
	stress_expect(!want_init_on_alloc(gfp) || !memchr_inv(p, 0, size));
	fill(actor, &shared->pieces[shared->count++], p, size);
}

static void resize_newest(struct stress_actor *actor, struct shared_arena *shared, gfp_t gfp)
{
	struct piece *piece = &shared->pieces[shared->count - 1];
	size_t size = stress_pick_size(actor);
	void *p = kpool_arena_realloc(&shared->arena, piece->p, piece->size, size, gfp);

	if (!stress_granted(p, shared->pool, gfp))
		return;
	stress_expect(!memchr_inv(p, piece->tag, min(size, piece->size)));
	fill(actor, piece, p, size);
}

static void action(void *data)
{
	struct shared_arena *shared = data;

	shared->actions--;
}

static void mark_or_rewind(struct shared_arena *shared)
{
	shared->marked = !shared->marked;
	if (shared->marked) {
		shared->mark = kpool_arena_save(&shared->arena);
		shared->marked_count = shared->count;
		shared->marked_actions = shared->actions;
		return;
	}
	verify(shared);
	kpool_arena_rewind(&shared->arena, shared->mark);
	shared->count = shared->marked_count;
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
}

void stress_arena_step(struct stress_actor *actor)
{
	struct shared_arena *shared = &arenas[stress_below(actor, NR_ARENAS)];
	gfp_t gfp = stress_pick_gfp(actor, shared->pool);
	u32 draw = stress_below(actor, 48);

	if (!stress_trylock(&shared->lock))
		return;

	if (shared->count == NR_PIECES || !draw) {
		empty(shared, stress_below(actor, 2));
	} else if (draw < 4) {
		mark_or_rewind(shared);
	} else if (draw < 6) {
		shared->actions++;
		if (kpool_arena_add_action_or_reset(&shared->arena, action, shared, gfp))
			stress_granted(NULL, shared->pool, gfp);
	} else if (draw < 7) {
		if (kpool_arena_reserve(&shared->arena, stress_pick_size(actor), gfp))
			stress_granted(NULL, shared->pool, gfp);
	} else if (draw < 12 && shared->count > shared->marked_count) {
		resize_newest(actor, shared, gfp);
	} else {
		allocate(actor, shared, gfp);
	}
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
