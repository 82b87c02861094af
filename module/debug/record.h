/* SPDX-License-Identifier: GPL-2.0-only */
/* The record of each live object of a debug pool or a watched module, by its address. */
#ifndef KPOOL_DEBUG_RECORD_H
#define KPOOL_DEBUG_RECORD_H

#include "debug/callsite.h"

struct kpool_record {
	struct hlist_node node;		/* its bucket's lock */
	void *object;
	size_t size;
	struct kpool_site *site;	/* who allocated it, and from which pool */
};

/* record.c; all but the first two may be called in any context */
int kpool_records_init(void);
void kpool_records_exit(void);
void kpool_record_count(const struct kpool_record *record, bool is_object, long sign);
struct kpool_record *kpool_record_add(struct kpool_record *record);
void kpool_record_remove(struct kpool_record *record);
struct kpool_record *kpool_record_take(const void *p);
void kpool_records_take_all(struct kpool *pool, void (*taken)(struct kpool_record *record));

/* For a record that has been taken out because other code freed its object, and for each kind. */
void kpool_record_lost(struct kpool_record *record, unsigned long freed_by);
void kpool_guard_kfreed(struct kpool_record *record, unsigned long caller);
void kpool_watch_lost(struct kpool_record *record, unsigned long freed_by);

static inline bool kpool_record_is_watched(const struct kpool_record *record)
{
	return record->site->pool->debug->watch;
}

#endif /* KPOOL_DEBUG_RECORD_H */
