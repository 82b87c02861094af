/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes held, the limit, counters and reports. All of it may be called in any context. */
#ifndef KPOOL_ACCOUNT_H
#define KPOOL_ACCOUNT_H

#include "types.h"

bool kpool_charge(struct kpool *pool, size_t bytes, struct kpool_request *req);
void kpool_note_peak(struct kpool *pool);

/*
 * A destroyed pool is released once it holds nothing, so this must be the last
 * use of @pool, unless the caller is within rcu_read_lock().
 */
static inline void kpool_uncharge(struct kpool *pool, size_t bytes)
{
	/* Fully ordered; pairs with kpool_held(). */
	atomic_long_sub_return(bytes, &pool->held);
}

static inline size_t kpool_held(const struct kpool *pool)
{
	return atomic_long_read_acquire(&pool->held);
}

static inline void kpool_count(struct kpool *pool, enum kpool_counter counter, long delta)
{
	this_cpu_add(pool->cpus->counters[counter], delta);
}

unsigned long kpool_counter(struct kpool *pool, enum kpool_counter counter);

bool kpool_idle_add(struct kpool *pool, size_t bytes);

static inline void kpool_idle_sub(struct kpool *pool, size_t bytes)
{
	atomic_long_sub(bytes, &pool->idle);
}

__printf(2, 3) __cold void kpool_misuse(struct kpool *pool, const char *fmt, ...);
__cold void kpool_failed(struct kpool *pool, const struct kpool_request *req, bool quiet);

#endif /* KPOOL_ACCOUNT_H */
