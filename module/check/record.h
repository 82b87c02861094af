/* SPDX-License-Identifier: GPL-2.0-only */
/* The record of each object of a debug pool or a watched module, by its address. */
#ifndef KPOOL_CHECK_RECORD_H
#define KPOOL_CHECK_RECORD_H

#include "check/site.h"

/* A debug pool's records are always live. */
enum kpool_state {
	KPOOL_LIVE,
	KPOOL_HELD,	/* the object has been freed, and the kernel has not got it yet */
	KPOOL_GONE,	/* the kernel has got it back */
};

struct kpool_record {
	struct hlist_node node;		/* kpool_record_lock() */
	void *object;
	size_t size;
	struct kpool_site *site;	/* who allocated it, and for which tracker */
	enum kpool_state state;		/* changed under kpool_record_lock() */
};

/* Called with the record's lock held. Returns true to end the walk. */
typedef bool kpool_record_fn(struct kpool_record *record, void *data);

/* Per-CPU pointers may be in an address space of their own, which no cast can leave. */
#define kpool_percpu_key(p)	((void *)(unsigned long __force)(p))

int kpool_records_init(void);
void kpool_records_exit(void);

/* These may be called under a raw spinlock. */
raw_spinlock_t *kpool_record_lock(const void *p);
struct kpool_record *kpool_record_find(const void *p);
bool kpool_record_may_exist(const void *p);
void kpool_record_count(const struct kpool_record *record, long sign);
void kpool_record_add(struct kpool_record *record);
bool kpool_record_remove(struct kpool_record *record);
void kpool_record_lose(const void *p, unsigned long freed_by);
bool kpool_records_walk(kpool_record_fn *visit, void *data, bool may_sleep);

#endif /* KPOOL_CHECK_RECORD_H */
