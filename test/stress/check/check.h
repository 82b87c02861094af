/* SPDX-License-Identifier: GPL-2.0-only */
/* The checker's stress: two watched modules, and code that is not watched. */
#ifndef STRESS_CHECK_H
#define STRESS_CHECK_H

#include <linux/slab.h>

enum kind {
	SLAB,
	CACHED,
	VIRTUAL,
	GUARDED,	/* of the debug pool */
	GIVEN,		/* by the peer, which waits for it to be freed */
	ABANDONED,	/* by the peer, which is unloaded meanwhile */
};

/* The start of every object. */
struct object {
	struct rcu_head rcu;
	size_t size;
	enum kind kind;
};

#define NR_LEAKS	3

/* traffic.c, for the peer */
void check_give(struct object *object);
bool check_has_gifts(void);
extern void *check_leaks[NR_LEAKS];

/* outside.c; @cache is NULL for kfree() */
void outside_free(struct kmem_cache *cache, void *p);

#endif /* STRESS_CHECK_H */
