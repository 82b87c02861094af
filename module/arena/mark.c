// SPDX-License-Identifier: GPL-2.0-only
/* Going back: marks, actions, reset and destroy. */
#include "arena/arena.h"

struct kpool_arena_action {
	struct kpool_arena_action *older;
	void (*call)(void *data);
	void *data;
};

int kpool_arena_add_action_or_reset(struct kpool_arena *arena, void (*action)(void *), void *data,
				    gfp_t gfp)
{
	struct kpool_arena_action *record;

	record = kpool_arena_alloc_for(arena, sizeof(*record), 8, gfp, _RET_IP_);
	if (!record) {
		action(data);
		return -ENOMEM;
	}
	*record = (struct kpool_arena_action){ arena->actions, action, data };
	arena->actions = record;
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_arena_add_action_or_reset);

struct kpool_arena_mark kpool_arena_save(struct kpool_arena *arena)
{
	arena->marked = arena->next;
	return (struct kpool_arena_mark){
		.arena = arena,
		.serial = ++arena->serial,
		.next = arena->next,
		.end = arena->end,
		.start = arena->start,
		.side = arena->side,
		.copy_waste = arena->copy_waste,
		.blocks = arena->blocks,
		.actions = arena->actions,
	};
}
EXPORT_SYMBOL_GPL(kpool_arena_save);

static bool same_side_block(const struct kpool_arena *arena, const struct kpool_arena_mark *mark)
{
	return PAGE_ALIGN(mark->side) == PAGE_ALIGN(arena->side);
}

/*
 * The arena remembers only the latest range of marks that a rewind passed. An
 * older stale mark gives itself away if what it points to is gone. The walks
 * cover just what a valid rewind goes on to free.
 */
static bool is_stale(const struct kpool_arena *arena, const struct kpool_arena_mark *mark)
{
	const struct kpool_arena_action *action = arena->actions;
	struct kpool_block_info info;
	void *block;

	if (mark->serial <= arena->reset_serial || mark->serial > arena->serial ||
	    (mark->serial > arena->stale_from && mark->serial <= arena->stale_to) ||
	    (mark->start == arena->start && mark->next > arena->next) ||
	    (same_side_block(arena, mark) && mark->side > arena->side))
		return true;

	for (block = arena->blocks; block != mark->blocks; block = info.owner)
		if (!block || (unsigned long)block == mark->start ||
		    kpool_lookup(block, &info) != KPOOL_ADDRESS_ARENA)
			return true;
	for (; action != mark->actions; action = action->older)
		if (!action)
			return true;
	return false;
}

/* Touches the pool only if it has blocks to give back: an empty arena may outlive it. */
static __always_inline void go_back(struct kpool_arena *arena, const struct kpool_arena_mark *mark,
				    unsigned long caller)
{
	struct kpool_arena_action *action;

	while ((action = arena->actions) != mark->actions) {
		arena->actions = action->older;
		action->call(action->data);
	}

	if (arena->blocks != mark->blocks)
		kpool_arena_drop_blocks(arena, mark->blocks, caller);
	if (mark->start)
		kpool_arena_take_back(arena, mark->next,
				      mark->start == arena->start ? arena->next : mark->end);
	if (mark->side)
		kpool_arena_take_back(arena, mark->side, same_side_block(arena, mark) ?
				      arena->side : PAGE_ALIGN(mark->side));

	arena->start = mark->start;
	arena->side = mark->side;
	arena->next = mark->next;
	arena->marked = mark->next;
	arena->end = mark->end;
	arena->fast_end = arena->fast_end ? mark->end : 0;
	arena->reserved = 0;
	arena->copy_waste = mark->copy_waste;
}

void kpool_arena_rewind(struct kpool_arena *arena, struct kpool_arena_mark mark)
{
	if (unlikely(mark.arena != arena)) {
		kpool_misuse(arena->pool, "rewind to a mark of another arena");
		return;
	}
	if (unlikely(is_stale(arena, &mark))) {
		kpool_misuse(arena->pool,
			     "rewind to a stale mark, which an earlier rewind or reset passed");
		return;
	}

	if (mark.serial != arena->serial) {
		arena->stale_from = mark.serial;
		arena->stale_to = arena->serial;
	}
	go_back(arena, &mark, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_arena_rewind);

void kpool_arena_reset(struct kpool_arena *arena)
{
	unsigned long start = (unsigned long)arena->buffer;
	struct kpool_arena_mark origin = {
		.start = start,
		.next = start,
		.end = start + arena->buffer_size,
	};

	arena->reset_serial = arena->serial;
	go_back(arena, &origin, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_arena_reset);

/* The blocks that are kept for reuse are the pool's, so reset and destroy do the same. */
void kpool_arena_destroy(struct kpool_arena *arena) __alias(kpool_arena_reset);
EXPORT_SYMBOL_GPL(kpool_arena_destroy);
