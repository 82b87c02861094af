/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Mempools, and the elements that are taken from them.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_MEMPOOL_H
#define KPOOL_CHECK_KINDS_MEMPOOL_H

#include <linux/mempool.h>

#include "check/kind.h"

static const struct kpool_kind mempool_kind = {
	.name = "mempool",
	.freed_by = KPOOL_BY_MEMPOOL_END,
	.remembered = true,
};

#define WATCH_MEMPOOL(type, call, size)	OPAQUE(&mempool_kind, type, call, size)
#define mempool_destroyed(pool)		kpool_watch_free(pool, FREE_CALL(MEMPOOL_END))

/* Such a pool may begin an object that has a record, so it is known by its array of elements. */
static const struct kpool_kind embedded_mempool_kind = {
	.name = "mempool",
	.freed_by = KPOOL_BY_MEMPOOL_END,
};

#define WATCH_MEMPOOL_INIT(type, call, pool) {				\
	REQUEST(&embedded_mempool_kind, 0, gfp);			\
	int err;							\
									\
	if (!kpool_watch_begin(&request))				\
		return -ENOMEM;						\
	err = call;							\
	kpool_watch_end(&request, err ? NULL : (pool)->elements, (struct kpool_shape){}); \
	return err;							\
}

#define mempool_exited(pool)		mempool_destroyed((pool)->elements)

static const struct kpool_kind element_kind = { .name = "element", .freed_by = KPOOL_BY_MEMPOOL };

/* An element may have a record of its own, from a watched function that fills the pool. */
static const void *element_key(const void *element)
{
	return element ? element + 1 : NULL;
}

/* A mempool never refuses a caller that may wait. */
#define unless_waiting(gfp)	(gfpflags_allow_blocking(gfp) ? (gfp) | __GFP_NOFAIL : (gfp))

#define WATCH_ELEMENT(type, call, size) {				\
	REQUEST(&element_kind, size, unless_waiting(gfp));		\
	void *element;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	element = call;							\
	kpool_watch_end(&request, element_key(element), (struct kpool_shape){}); \
	return element;							\
}

#define element_freed(element)		kpool_watch_free(element_key(element), FREE_CALL(MEMPOOL))

/* The caller frees those that the pool has no room for. */
#define elements_freed(elements, n, call) ({				\
	for (unsigned int i = 0; i < (n); i++)				\
		element_freed((elements)[i]);				\
	call;								\
})

#endif /* KPOOL_CHECK_KINDS_MEMPOOL_H */
