/* SPDX-License-Identifier: GPL-2.0-only */
/* A watched module: an account, a tracker, and its escapes. */
#ifndef KPOOL_CHECK_WATCH_H
#define KPOOL_CHECK_WATCH_H

#include "check/kind.h"

#define KPOOL_ESCAPES_MAX	256
#define KPOOL_ESCAPE_NAME	96

/* Objects that one function allocated, and another outside the module freed. */
struct kpool_escape {
	unsigned long count;
	char allocated_by[KPOOL_ESCAPE_NAME], freed_by[KPOOL_ESCAPE_NAME];
};

struct kpool_watch {
	struct kpool_account account;	/* is charged the size of each live object */
	struct kpool_tracker tracker;
	struct list_head list;		/* of all that are watched; see watch.c */
	struct module *module;
	bool stubbed;			/* it allocates through kpool-wrap's stubs */
	atomic_long_t objects;		/* that are live */
	atomic_long_t records;		/* of those, and of freed ones */
	atomic_long_t unrecorded;	/* requests for whose record there was no room */
	atomic_long_t missed;		/* no-lock calls that could not be followed */
	raw_spinlock_t lock;		/* for the escapes */
	unsigned int nr_escapes;
	struct kpool_escape escapes[KPOOL_ESCAPES_MAX];
};

static inline struct kpool_watch *kpool_watch_of(const struct kpool_site *site)
{
	return container_of(site->tracker, struct kpool_watch, tracker);
}

/* watch.c; the first three may sleep */
void kpool_watches_init(void);
struct kpool_watch *kpool_watch_start(struct module *module, bool stubbed);
void kpool_watch_stop(struct kpool_watch *watch);
struct kpool_watch *kpool_watch_at(unsigned long caller);
struct kpool_watched *kpool_watched_find(const void *p);
void kpool_watched_uncount(struct kpool_watched *watched);
void kpool_watched_drop(struct kpool_watched *watched);

/* The most that a watched module has had of vmalloc in one object. */
extern size_t kpool_largest_vmalloc;

/* free.c */
void kpool_watch_lost(struct kpool_record *record, unsigned long freed_by);
const char *kpool_freed_by(const struct kpool_watched *watched, char *name, size_t size);

/* NULL if there is no @record, or it is a debug pool's. */
static inline struct kpool_watched *kpool_to_watched(struct kpool_record *record)
{
	if (!record || record->site->tracker->lost != kpool_watch_lost)
		return NULL;
	return container_of(record, struct kpool_watched, record);
}

/* quarantine.c */
void kpool_red_zone_fill(const struct kpool_watched *watched);
void kpool_red_zone_check(const struct kpool_watched *watched, unsigned long caller);
size_t kpool_red_zone_peek(const struct kpool_watched *watched);
void kpool_report_overrun(const struct kpool_watched *watched, unsigned long caller, size_t offset);
void kpool_quarantine_add(struct kpool_watched *watched);
void kpool_quarantine_add_deferred(struct kpool_deferred *deferred);

/* escape.c */
extern const struct file_operations kpool_escapes_fops;

void kpool_escape_add(struct kpool_site *site, unsigned long freed_by);
bool kpool_escape_get(struct kpool_watch *watch, unsigned int row, struct kpool_escape *escape);

#endif /* KPOOL_CHECK_WATCH_H */
