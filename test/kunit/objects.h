/* SPDX-License-Identifier: GPL-2.0-only */
/* Every kind of object, in an ordinary pool and in a debug pool. */
#ifndef KPOOL_TEST_OBJECTS_H
#define KPOOL_TEST_OBJECTS_H

#include "caches.h"

struct object_kind {
	const char *name;
	size_t size;
	gfp_t gfp;
	bool typed;	/* from a cache with no options */
};

/* These end with a kind that has no name. */
extern const struct object_kind object_kinds[];

/* Allocate an object of @kind, or end the case. */
void *must_make(struct kunit *test, struct kpool *pool, const struct object_kind *kind);

/* Call @check with a new ordinary pool, and then with a new debug pool. */
void in_both_pools(struct kunit *test, void (*check)(struct kunit *test, struct kpool *pool));

/* Call @check for each kind of object, in a new ordinary pool and then in a new debug pool. */
void for_all_objects(struct kunit *test, void (*check)(struct kunit *test, struct kpool *pool,
						       const struct object_kind *kind));

/* The page that @p is in, which may be vmalloc memory. */
struct page *page_of(const void *p);

#endif /* KPOOL_TEST_OBJECTS_H */
