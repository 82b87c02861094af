/* SPDX-License-Identifier: GPL-2.0-only */
/* What every suite includes: ways to get, fill and examine memory. */
#ifndef KPOOL_TEST_SUPPORT_H
#define KPOOL_TEST_SUPPORT_H

#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "context.h"
#include "fixture.h"

/* KASAN's hardware tags do not count, since the suites run with them off. */
#define SHADOWED_KERNEL (IS_ENABLED(CONFIG_KASAN_GENERIC) || IS_ENABLED(CONFIG_KASAN_SW_TAGS) || \
			 IS_ENABLED(CONFIG_KMSAN))

#define SLOW_KERNEL (SHADOWED_KERNEL || IS_ENABLED(CONFIG_KCSAN) || IS_ENABLED(CONFIG_LOCKDEP))

/* An amount of work: @full, or @reduced where the kernel checks every access or lock. */
#define VOLUME(full, reduced) (SLOW_KERNEL ? (reduced) : (full))

#define QUIET	(GFP_KERNEL | __GFP_NOWARN)

/* Too large for the page allocator, so that it comes from vmalloc. */
#define VMALLOC_BYTES	(KMALLOC_MAX_SIZE + PAGE_SIZE)

/* A small object, and large ones from kmalloc, from a run of pages and from an odd run. */
#define NR_KINDS	4
extern const size_t kinds[NR_KINDS];

/* These keep the compiler from reasoning about, and warning of, what a case does on purpose. */
size_t opaque(size_t size);
void *opaque_ptr(void *p);

/* Reach any byte, unseen by KASAN and KMSAN. */
u8 peek(const void *p);
void poke(void *p, u8 byte);
void flip(void *p);

bool all_bytes(const void *p, u8 byte, size_t size);
/* Contents that differ from byte to byte, so that a shifted copy shows. */
void fill(void *p, size_t size, u8 seed);
bool filled(const void *p, size_t size, u8 seed);
/* As filled(), unseen by KASAN and KMSAN. */
bool still_filled(const void *p, size_t size, u8 seed);

/* Whether @p is in the direct map, on the node that this CPU takes memory from. */
bool is_local(const void *p);

/* The alignment that the pool promises for @size. */
size_t promised_alignment(size_t size);

/* Skip the case on a kernel where calls with a constant size are not served inline. */
void need_inline_calls(struct kunit *test);

/* Allocate with GFP_KERNEL, or end the case. */
void *must_alloc(struct kunit *test, struct kpool *pool, size_t size);
void *must_bump(struct kunit *test, struct kpool_arena *arena, size_t size);
/* Zeroed memory that is not kpool's, and goes with the case. */
void *scratch(struct kunit *test, size_t size);

/* Objects of at least a pointer's size, listed through themselves. */
struct hoard {
	void *head;
	size_t count;
};

void hoard_push(struct hoard *hoard, void *object);
/* Add up to @n objects, until the pool refuses. Returns how many it gave. */
size_t hoard_add(struct hoard *hoard, struct kpool *pool, size_t size, size_t n);
/* Free up to @n, newest first. */
void hoard_free(struct hoard *hoard, size_t n);

/* A pool that refuses every request. */
#define NEW_FULL_POOL(test) NEW_POOL(test, .limit = 1)

static inline u32 below(struct rnd_state *random, u32 bound)
{
	return prandom_u32_state(random) % bound;
}

#endif /* KPOOL_TEST_SUPPORT_H */
