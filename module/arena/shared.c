// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arenas that CPUs share.
 *
 * Each CPU bumps a block of its own, from the end down. Its cursor is one word:
 * the block's address, with the room that is left, in units of 8 bytes, in the
 * low bits. So one cmpxchg() allocates, whoever else uses that cursor, and the task
 * may move to another CPU at any time. That test is exact: a block serves one cursor
 * and its room only falls, so a cursor with room never has the same value twice.
 *
 * Under a limit, the CPUs' blocks together get at most an eighth of it, since no
 * CPU can use another's room. Where that is less than a page each, all CPUs bump
 * the first cursor.
 *
 * A new block is added to an ordinary arena on the stack, and then moved to the
 * shared chain by cmpxchg().
 *
 * checkpatch-ignore: OOM_MESSAGE, as every create that fails logs its cause.
 */
#include "arena/arena.h"

#define KPOOL_SHARED_BLOCK	PAGE_ALIGN(SZ_32K)
/* A larger object never replaces a block, nor does one above a quarter of the new block. */
#define KPOOL_SHARED_SMALL	SZ_4K

struct kpool_shared_arena {
	struct kpool *pool;	/* constant */
	void *blocks;		/* as in &struct kpool_arena */
	atomic_long_t usage;
	struct {
		unsigned long cursor;
	} ____cacheline_aligned_in_smp cpus[];
};

struct kpool_shared_arena *kpool_shared_arena_create(struct kpool *pool)
{
	struct kpool_shared_arena *arena;

	if (IS_ERR_OR_NULL(pool)) {
		pr_err("cannot create a shared arena: the pool is NULL or an error\n");
		return ERR_PTR(-EINVAL);
	}
	arena = kzalloc(struct_size(arena, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!arena) {
		pr_err("%s: cannot create a shared arena: no memory\n", pool->account.name);
		return ERR_PTR(-ENOMEM);
	}
	arena->pool = pool;
	return arena;
}
EXPORT_SYMBOL_GPL(kpool_shared_arena_create);

static __always_inline void *address_of(unsigned long cursor)
{
	return (void *)(cursor & PAGE_MASK) + offset_in_page(cursor) * 8;
}

/* Try once to take @size bytes of this CPU's block. A size of 0 wraps, and so cannot fit. */
static __always_inline void *bump(struct kpool_shared_arena *arena, size_t size)
{
	unsigned long *cursor = &arena->cpus[raw_smp_processor_id()].cursor;
	unsigned long old = READ_ONCE(*cursor), more = (size - 1) / 8;

	if (unlikely(more >= offset_in_page(old) || cmpxchg(cursor, old, old - more - 1) != old))
		return NULL;
	return __kpool_not_null(address_of(old - more - 1));
}

/* Move the one block of @own to @arena. */
static void adopt(struct kpool_shared_arena *arena, const struct kpool_arena *own)
{
	struct kpool_block_info info = {};

	atomic_long_add(own->usage, &arena->usage);
	kpool_lookup(own->blocks, &info);
	do
		kpool_raw_set_owner(own->blocks, &info, READ_ONCE(arena->blocks));
	while (cmpxchg(&arena->blocks, info.owner, own->blocks) != info.owner);
}

/* Try once to give @req a block to itself. */
static void *try_alone(struct kpool_shared_arena *arena, struct kpool_request *req)
{
	struct kpool_arena own = { .pool = arena->pool };
	void *p = kpool_arena_add_block(&own, req, req->size, KPOOL_BLOCK_SINGLE);

	if (p)
		adopt(arena, &own);
	return p;
}

/* The size of one CPU's block; or 0 if the CPUs are to have one in common. */
static size_t cpu_block_bytes(const struct kpool *pool)
{
	size_t limit = kpool_limit(pool), share = limit / 8 / num_online_cpus();

	if (!limit || share >= KPOOL_SHARED_BLOCK)
		return KPOOL_SHARED_BLOCK;
	return share < PAGE_SIZE ? 0 : rounddown_pow_of_two(share);
}

/* Try once to add a block of @bytes to @own, or else of a page, unless @req is too large for it. */
static void add_block(struct kpool_arena *own, struct kpool_request *req, size_t bytes)
{
	struct kpool_request easy = *req;

	easy.gfp = kpool_gfp_noretry(easy.gfp);
	if (bytes > PAGE_SIZE && req->size <= bytes / 4)
		kpool_arena_add_block(own, &easy, bytes, KPOOL_BLOCK_PAGES);
	if (!own->blocks && req->size <= PAGE_SIZE / 4)
		kpool_arena_add_block(own, req, PAGE_SIZE, KPOOL_BLOCK_PAGES);
}

/* Take @size bytes by @cursor. If it has no room, give it the block of @own, or return NULL. */
static void *take(struct kpool_shared_arena *arena, size_t size, unsigned long *cursor,
		  struct kpool_arena *own)
{
	unsigned long old, new, units = DIV_ROUND_UP(size, 8);
	bool fits;

	do {
		old = READ_ONCE(*cursor);
		fits = units <= offset_in_page(old);
		if (!fits && !own->blocks)
			return NULL;
		new = (fits ? old : (unsigned long)own->blocks + own->usage / 8) - units;
	} while (cmpxchg(cursor, old, new) != old);

	/* An interrupt or another task may have made the new block needless. */
	if (fits)
		kpool_arena_drop_blocks(own, NULL, _RET_IP_);
	else
		adopt(arena, own);
	return address_of(new);
}

/* Serve @req from the caller's block. If that has no room, try once to get another. */
static void *try_small(struct kpool_shared_arena *arena, struct kpool_request *req)
{
	struct kpool_arena own = { .pool = arena->pool };
	size_t bytes = cpu_block_bytes(arena->pool);
	unsigned long *cursor = &arena->cpus[bytes ? raw_smp_processor_id() : 0].cursor;
	void *p = take(arena, req->size, cursor, &own);
	bool common = !bytes;

	if (!p) {
		/* Whoever the limit refuses meanwhile is to wait for this block, and use it. */
		if (common)
			kpool_flush_begin(arena->pool);
		add_block(&own, req, bytes);
		p = take(arena, req->size, cursor, &own);
		if (common)
			kpool_flush_end(arena->pool);
	}
	if (!p)
		return req->size <= PAGE_SIZE / 4 ? NULL : try_alone(arena, req);
	return kpool_arena_hand_out(p, req->size, req->gfp);
}

static noinline void *alloc_slow(struct kpool_shared_arena *arena, size_t size, gfp_t gfp,
				 unsigned long caller)
{
	struct kpool_request req = kpool_request(size, 8, gfp, caller);
	struct kpool *pool = arena->pool;
	bool alone = size > KPOOL_SHARED_SMALL || (gfp & __GFP_THISNODE) || pool->debug;
	void *p;

	if (!kpool_check_request(pool, &req))
		return NULL;
	if (!size)
		return ZERO_SIZE_PTR;

	req.pinned = kpool_shared_arena_usage(arena);
	do
		p = alone ? try_alone(arena, &req) : try_small(arena, &req);
	while (!p && kpool_retry(pool, &req));
	return p;
}

void *kpool_shared_arena_alloc(struct kpool_shared_arena *arena, size_t size, gfp_t gfp)
{
	void *p;

	kpool_might_alloc(gfp);
	p = unlikely(gfp & __KPOOL_ARENA_SLOW_GFP) ? NULL : bump(arena, size);
	if (unlikely(!p))
		return alloc_slow(arena, size, gfp, _RET_IP_);
	return kpool_arena_hand_out(p, size, gfp);
}
EXPORT_SYMBOL_GPL(kpool_shared_arena_alloc);

size_t kpool_shared_arena_usage(const struct kpool_shared_arena *arena)
{
	return atomic_long_read(&arena->usage);
}
EXPORT_SYMBOL_GPL(kpool_shared_arena_usage);

void kpool_shared_arena_destroy(struct kpool_shared_arena *arena)
{
	struct kpool_arena own;

	if (IS_ERR_OR_NULL(arena))
		return;
	own = (struct kpool_arena){ .pool = arena->pool, .blocks = arena->blocks };
	kpool_arena_drop_blocks(&own, NULL, _RET_IP_);
	kfree(arena);
}
EXPORT_SYMBOL_GPL(kpool_shared_arena_destroy);
