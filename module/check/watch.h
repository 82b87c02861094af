/* SPDX-License-Identifier: GPL-2.0-only */
/* A watched module: an account, a tracker, and its escapes. */
#ifndef KPOOL_CHECK_WATCH_H
#define KPOOL_CHECK_WATCH_H

#include "check/record.h"

#define KPOOL_ESCAPES_MAX	256
#define KPOOL_ESCAPE_NAME	96

/* Objects that one function allocated, and another outside the module freed. */
struct kpool_escape {
	unsigned long count;
	char allocated_by[KPOOL_ESCAPE_NAME], freed_by[KPOOL_ESCAPE_NAME];
};

struct kpool_watch {
	struct kpool_account account;	/* is charged the size of each object */
	struct kpool_tracker tracker;
	struct list_head list;		/* of all that are watched; see watch.c */
	struct module *module;
	atomic_long_t objects;
	atomic_long_t unrecorded;	/* objects for whose record there was no memory */
	raw_spinlock_t lock;		/* for the escapes */
	unsigned int nr_escapes;
	struct kpool_escape escapes[KPOOL_ESCAPES_MAX];
};

static inline struct kpool_watch *kpool_watch_of(const struct kpool_site *site)
{
	return container_of(site->tracker, struct kpool_watch, tracker);
}

/* watch.c */
struct kpool_watch *kpool_watch_start(struct module *module);
void kpool_watch_stop(struct kpool_watch *watch);
bool kpool_watch_alloc(struct kpool_watch *watch, const void *p, size_t size, gfp_t gfp,
		       unsigned long caller);
void kpool_watch_free(const void *p, unsigned long caller, bool may_kfree);

/* escape.c */
extern const struct file_operations kpool_escapes_fops;

void kpool_escape_add(struct kpool_site *site, unsigned long freed_by);
bool kpool_escape_get(struct kpool_watch *watch, unsigned int row, struct kpool_escape *escape);

#endif /* KPOOL_CHECK_WATCH_H */
