/* SPDX-License-Identifier: GPL-2.0-only */
/* A consumer's cache of entries, whose handler evicts the oldest one at each call. */
#ifndef KPOOL_TEST_LRU_H
#define KPOOL_TEST_LRU_H

#include "support.h"

/* Room for some dozens of blocks, with pages of any size. */
#define LRU_LIMIT	(64 * PAGE_SIZE)

struct lru_entry {
	struct lru_entry *newer;
	struct rcu_head rcu;
};

struct lru {
	struct kpool_oom_handler handler;
	struct kpool *pool;
	struct lru_entry *oldest;

	/* How the handler behaves. It returns true for as long as there is an entry. */
	unsigned int period;	/* it evicts only at each such call; 1 at first */
	unsigned int quota;	/* and only so many entries in all; UINT_MAX at first */
	bool by_rcu;

	unsigned int calls, evictions;
	gfp_t gfp;		/* of the latest call */
};

/*
 * Allocate @n entries of @size, or as many as @pool gives, and then become its
 * handler. Returns a cache that goes with the case, which must lru_empty() it.
 */
struct lru *new_lru(struct kunit *test, struct kpool *pool, size_t size, size_t n);
void lru_empty(struct lru *lru);

/* A cache that fills a new pool with LRU_LIMIT. */
struct lru *new_full_lru(struct kunit *test, size_t size);

/* Whether the pool serves such a request. The object is freed again. */
bool lru_serves(struct lru *lru, size_t size, gfp_t gfp);

#endif /* KPOOL_TEST_LRU_H */
