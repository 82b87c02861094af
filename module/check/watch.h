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
	bool stubbed;			/* it allocates through kpool-wrap's stubs */
	atomic_long_t objects;
	atomic_long_t unrecorded;	/* objects for whose record there was no memory */
	atomic_long_t missed;		/* no-lock calls that could not be followed */
	raw_spinlock_t lock;		/* for the escapes */
	unsigned int nr_escapes;
	struct kpool_escape escapes[KPOOL_ESCAPES_MAX];
};

static inline struct kpool_watch *kpool_watch_of(const struct kpool_site *site)
{
	return container_of(site->tracker, struct kpool_watch, tracker);
}

/* A realloc that is under way. Its records are out of the table, and either may be NULL. */
struct kpool_move {
	struct kpool_watch *watch;	/* the caller's, or NULL */
	struct kpool_record *old, *new;
	size_t size;
	gfp_t gfp;
	unsigned long caller;
};

/* watch.c; @caller is the return address of a wrapper */
struct kpool_watch *kpool_watch_start(struct module *module, bool stubbed);
void kpool_watch_stop(struct kpool_watch *watch);
bool kpool_watch_alloc(const void *p, size_t size, gfp_t gfp, unsigned long caller);
void *kpool_watch_or_kvfree(const void *p, size_t size, gfp_t gfp, unsigned long caller);
bool kpool_watch_free(const void *p, unsigned long caller, bool may_kfree);
bool kpool_watch_free_nolock(const void *p, unsigned long caller);
void kpool_watch_miss(unsigned long caller);
bool kpool_watch_move_begin(struct kpool_move *move, const void *p, size_t size, gfp_t gfp,
			    unsigned long caller);
void *kpool_watch_move_end(struct kpool_move *move, void *moved);

/*
 * Whether a no-lock call may take the checker's locks and the slab allocator's. Whoever
 * holds one of those has interrupts off, or on PREEMPT_RT may have been interrupted.
 */
static inline bool kpool_watch_may_lock(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? preemptible() : !irqs_disabled() && !in_nmi();
}

/* escape.c */
extern const struct file_operations kpool_escapes_fops;

void kpool_escape_add(struct kpool_site *site, unsigned long freed_by);
bool kpool_escape_get(struct kpool_watch *watch, unsigned int row, struct kpool_escape *escape);

#endif /* KPOOL_CHECK_WATCH_H */
