/* SPDX-License-Identifier: GPL-2.0-only */
/* A debug pool's live memory, by the code that allocated it. */
#ifndef KPOOL_DEBUG_CALLSITE_H
#define KPOOL_DEBUG_CALLSITE_H

#include <linux/kallsyms.h>

#include "debug/debug.h"

struct kpool_site {
	struct hlist_node node;
	unsigned long caller;
	atomic_long_t objects, bytes;
};

/* The sum of one function's sites. */
struct kpool_caller {
	unsigned long objects, bytes;
	char name[KSYM_SYMBOL_LEN];
};

struct kpool_site *kpool_site_get(struct kpool_debug *debug, unsigned long caller, gfp_t gfp);
struct kpool_caller *kpool_callers(struct kpool_debug *debug, size_t *count);

static inline void kpool_site_add(struct kpool_site *site, long objects, long bytes)
{
	atomic_long_add(objects, &site->objects);
	atomic_long_add(bytes, &site->bytes);
}

#endif /* KPOOL_DEBUG_CALLSITE_H */
