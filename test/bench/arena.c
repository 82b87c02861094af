// SPDX-License-Identifier: GPL-2.0-only
/*
 * The arena's workloads: allocate objects, of 8 to 71 bytes or of one size, then
 * free them all. An operation is one allocation and its share of the freeing.
 */
#include "bench.h"
#include "compat.h"

#define BENCH_BUFFERS	100

static __always_inline void arena_life(struct bench *b, unsigned int count)
{
	const struct bench_draw *draw, *end = b->draws + count;
	struct kpool_arena arena;

	kpool_arena_init(&arena, b->pool);
	for (draw = b->draws; draw != end; draw++)
		bench_touch(b, kpool_arena_alloc(&arena, draw->tiny, GFP_KERNEL));
	kpool_arena_destroy(&arena);
}

static __always_inline void shared_life(struct bench *b, unsigned int count)
{
	struct kpool_shared_arena *arena = kpool_shared_arena_create(b->pool);
	const struct bench_draw *draw, *end = b->draws + count;

	if (IS_ERR(arena)) {
		b->failed = true;
		return;
	}
	for (draw = b->draws; draw != end; draw++)
		bench_touch(b, kpool_shared_arena_alloc(arena, draw->tiny, GFP_KERNEL));
	kpool_shared_arena_destroy(arena);
}

/* The others must remember each object in order to free it. */
static __always_inline void peer_life(struct bench *b, enum bench_peer peer, unsigned int count,
				      struct page_frag_cache *frags)
{
	struct kpool *pool = b->pool;
	unsigned long i;

	for (i = 0; i < count; i++) {
		size_t size = b->draws[i].tiny;

		if (peer == PAGE_FRAG)
			b->objects[i] = bench_touch(b, page_frag_alloc_align(frags, size,
									     GFP_KERNEL, 8));
		else
			b->objects[i] = bench_alloc(b, pool, peer, size, GFP_KERNEL);
	}
	for (i = 0; i < count; i++) {
		if (peer != PAGE_FRAG)
			bench_free(b, pool, peer, b->objects[i], 0);
		else if (b->objects[i])
			page_frag_free(b->objects[i]);
	}
}

static __always_inline unsigned long lives(struct bench *b, enum bench_peer peer,
					   unsigned int count)
{
	unsigned int i, rounds = DIV_ROUND_UP(b->ops, count);
	struct page_frag_cache frags = {};

	bench_start(b);
	for (i = 0; i < rounds; i++) {
		if (peer == ARENA)
			arena_life(b, count);
		else if (peer == ARENA_SHARED)
			shared_life(b, count);
		else
			peer_life(b, peer, count, &frags);
	}
	bench_stop(b);
	page_frag_cache_drain(&frags);
	return rounds * count;
}

static __always_inline unsigned long arena_16000(struct bench *b, enum bench_peer peer)
{
	return lives(b, peer, 16000);
}

static __always_inline unsigned long arena_1000(struct bench *b, enum bench_peer peer)
{
	return lives(b, peer, BENCH_LIVE);
}

static __always_inline unsigned long arena_10(struct bench *b, enum bench_peer peer)
{
	return lives(b, peer, 10);
}

/* The life of @count objects of one size. */
static __always_inline void uniform_life(struct bench *b, enum bench_peer peer, unsigned int count,
					 size_t size, bool zeroed)
{
	void **slot, **end = b->objects + count;
	struct kpool_arena arena;
	unsigned int i;

	if (peer == ARENA) {
		kpool_arena_init(&arena, b->pool);
		for (i = count; i; i--)
			bench_touch(b, zeroed ? kpool_arena_zalloc(&arena, size, GFP_KERNEL) :
						kpool_arena_alloc(&arena, size, GFP_KERNEL));
		kpool_arena_destroy(&arena);
		return;
	}
	for (slot = b->objects; slot != end; slot++)
		*slot = bench_touch(b, zeroed ? kzalloc(size, GFP_KERNEL) :
						kmalloc(size, GFP_KERNEL));
	for (slot = b->objects; slot != end; slot++)
		kfree(*slot);
}

/* A structure's size is a constant, in both peers. */
static __always_inline unsigned long arena_zalloc(struct bench *b, enum bench_peer peer)
{
	unsigned int i, rounds = DIV_ROUND_UP(b->ops, BENCH_LIVE);

	bench_start(b);
	for (i = 0; i < rounds; i++)
		uniform_life(b, peer, BENCH_LIVE, 40, true);
	bench_stop(b);
	return rounds * BENCH_LIVE;
}

/* A buffer's size is not. */
static __always_inline unsigned long buffers(struct bench *b, enum bench_peer peer, size_t size)
{
	unsigned int i, rounds = DIV_ROUND_UP(b->ops / 4, BENCH_BUFFERS);

	OPTIMIZER_HIDE_VAR(size);
	bench_start(b);
	for (i = 0; i < rounds; i++)
		uniform_life(b, peer, BENCH_BUFFERS, size, false);
	bench_stop(b);
	return rounds * BENCH_BUFFERS;
}

static __always_inline unsigned long arena_size_1100(struct bench *b, enum bench_peer peer)
{
	return buffers(b, peer, 1100);
}

static __always_inline unsigned long arena_size_5000(struct bench *b, enum bench_peer peer)
{
	return buffers(b, peer, 5000);
}

BENCH_INSTANCE(arena_16000, ARENA_SHARED)
BENCH_INSTANCE(arena_16000, KMALLOC)
BENCH_INSTANCE(arena_1000, ARENA)
BENCH_INSTANCE(arena_1000, ARENA_SHARED)
BENCH_INSTANCE(arena_1000, KMALLOC)
BENCH_INSTANCE(arena_1000, PAGE_FRAG)
BENCH_INSTANCE(arena_10, ARENA)
BENCH_INSTANCE(arena_10, ARENA_SHARED)
BENCH_INSTANCE(arena_10, KMALLOC)
BENCH_INSTANCE(arena_10, PAGE_FRAG)
BENCH_INSTANCE(arena_zalloc, ARENA)
BENCH_INSTANCE(arena_zalloc, KMALLOC)
BENCH_INSTANCE(arena_size_1100, ARENA)
BENCH_INSTANCE(arena_size_1100, KMALLOC)
BENCH_INSTANCE(arena_size_5000, ARENA)
BENCH_INSTANCE(arena_size_5000, KMALLOC)

const struct bench_case bench_arena_cases[] = {
	BENCH_CASE(arena_1000, ARENA),
	BENCH_CASE(arena_1000, ARENA_SHARED),
	BENCH_CASE(arena_1000, KMALLOC),
	BENCH_CASE(arena_1000, PAGE_FRAG),
	BENCH_CASE(arena_10, ARENA),
	BENCH_CASE(arena_10, ARENA_SHARED),
	BENCH_CASE(arena_10, KMALLOC),
	BENCH_CASE(arena_10, PAGE_FRAG),
	BENCH_CASE(arena_zalloc, ARENA),
	BENCH_CASE(arena_zalloc, KMALLOC),
	BENCH_CASE(arena_size_1100, ARENA),
	BENCH_CASE(arena_size_1100, KMALLOC),
	BENCH_CASE(arena_size_5000, ARENA),
	BENCH_CASE(arena_size_5000, KMALLOC),
	BENCH_CASE(arena_16000, ARENA_SHARED),
	BENCH_CASE(arena_16000, KMALLOC),
	{}
};
