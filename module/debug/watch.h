/* SPDX-License-Identifier: GPL-2.0-only */
/* What a watched module's pool has that other debug pools lack. */
#ifndef KPOOL_DEBUG_WATCH_H
#define KPOOL_DEBUG_WATCH_H

#include "debug/record.h"

#define KPOOL_ESCAPES_MAX	256
#define KPOOL_ESCAPE_NAME	96

/* Objects that one function allocated, and another outside the module freed. */
struct kpool_escape {
	unsigned long count;
	char allocated_by[KPOOL_ESCAPE_NAME], freed_by[KPOOL_ESCAPE_NAME];
};

struct kpool_watch {
	struct list_head list;		/* of all that are watched; see watch.c */
	struct module *module;
	atomic_long_t unrecorded;	/* objects for whose record there was no memory */
	raw_spinlock_t lock;		/* for the escapes */
	unsigned int nr_escapes;
	struct kpool_escape escapes[KPOOL_ESCAPES_MAX];
};

/* watch.c */
void kpool_watch_stop(struct kpool *pool);

/* debugfs.c */
#ifdef CONFIG_DEBUG_FS
void kpool_debugfs_add_escapes(struct kpool *pool);
#else
static inline void kpool_debugfs_add_escapes(struct kpool *pool) {}
#endif

/* escape.c */
void kpool_escape_add(struct kpool_site *site, unsigned long freed_by);
bool kpool_escape_get(struct kpool_watch *watch, unsigned int row, struct kpool_escape *escape);

#endif /* KPOOL_DEBUG_WATCH_H */
