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

/* An embedded mempool may share its address with a recorded object, so its key is its array. */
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

/* An element may also be freed as what it is made of. */
static const struct kpool_kind element_kind = {
	.name = "element",
	.freed_by = KPOOL_BY_ADDRESS | KPOOL_BY_PAGES,
	.handed_on = true,
};

/* An element that a watched module's own function has allocated keeps its first record. */
static void element_end(struct kpool_call *request, const void *element)
{
	struct kpool_watched made;

	if (kpool_watch_peek(element, &made))
		element = ZERO_SIZE_PTR;
	kpool_watch_end(request, element, (struct kpool_shape){});
}

static bool return_element(const void *element, unsigned long caller)
{
	struct kpool_watched taken;

	if (kpool_watch_peek(element, &taken) && taken.shape.kind == &element_kind)
		kpool_watch_forget(element, caller);
	return true;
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
	element_end(&request, element);					\
	return element;							\
}

#define element_freed(element)		return_element(element, _RET_IP_)

/* The caller of mempool_free_bulk() frees the elements that the mempool has no room for. */
#define elements_freed(elements, n, call) ({				\
	for (unsigned int i = 0; i < (n); i++)				\
		element_freed((elements)[i]);				\
	call;								\
})

#endif /* KPOOL_CHECK_KINDS_MEMPOOL_H */
