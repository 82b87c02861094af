/* SPDX-License-Identifier: GPL-2.0-only */
/* What the suites for typed caches share. */
#ifndef KPOOL_TEST_CACHES_H
#define KPOOL_TEST_CACHES_H

#include "support.h"

/*
 * A cache named "thing", which goes with its pool. The arguments after @size
 * initialise a struct kpool_cache_options.
 */
#define NEW_CACHE(test, pool, size, ...) \
	new_cache(test, pool, size, &(struct kpool_cache_options){ __VA_ARGS__ })
struct kpool_cache *new_cache(struct kunit *test, struct kpool *pool, size_t size,
			      const struct kpool_cache_options *options);

/* A constructor that fills MARK_SIZE bytes from MARK_SEED, and how often it has run. */
#define MARK_SIZE	56
#define MARK_SEED	0xc7
void mark(void *object);
unsigned int marks_made(void);

/* The options of each kind of cache. Those with a constructor need MARK_SIZE bytes. */
#define NR_CACHE_KINDS	4
extern const struct kpool_cache_options cache_kinds[NR_CACHE_KINDS];

/* Allocate, or end the case. */
void *must_take(struct kunit *test, struct kpool_cache *cache, gfp_t gfp);
/* Allocate @n objects with GFP_KERNEL, or end the case. The array goes with the case. */
void **must_take_many(struct kunit *test, struct kpool_cache *cache, size_t n);

/* Free @p by kpool_cache_free() (ways 0 and 1), kpool_free() or kpool_free_bulk(). */
#define NR_WAYS		4
void free_by(unsigned int way, struct kpool_cache *cache, void *p);

#endif /* KPOOL_TEST_CACHES_H */
