/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fast paths: one CPU's list of one class.
 *
 * A CPU changes its list in a section, with preemption off and the busy flag
 * set. That takes no atomic instruction and masks no interrupt. An interrupt
 * that finds the flag set leaves the list alone and goes to the bins. One that
 * arrives between the test and the set has come and gone before the section
 * reads anything, and leaves the flag clear.
 */
#ifndef KPOOL_CACHE_H
#define KPOOL_CACHE_H

#include <linux/preempt.h>

#include "map.h"
#include "types.h"

/* Start a section, unless this has interrupted one. */
static __always_inline bool kpool_cache_enter(struct kpool_cache __percpu *cache)
{
	preempt_disable();
	if (unlikely(raw_cpu_read(cache->busy))) {
		preempt_enable();
		return false;
	}
	raw_cpu_write(cache->busy, 1);
	barrier();	/* an interrupt sees the flag before any change */
	return true;
}

static __always_inline void kpool_cache_leave(struct kpool_cache __percpu *cache)
{
	barrier();	/* and sees every change before the flag goes */
	raw_cpu_write(cache->busy, 0);
	preempt_enable();
}

/* Fails if the list is busy, empty or corrupt. */
static __always_inline bool kpool_cache_pop(struct kpool_cache __percpu *cache, void **object)
{
	void *next;

	if (!kpool_cache_enter(cache))
		return false;
	*object = raw_cpu_read(cache->head);
	if (unlikely(!kpool_link_read(*object, &next))) {
		kpool_cache_leave(cache);
		return false;
	}
	raw_cpu_write(cache->head, next);
	raw_cpu_inc(cache->room);
	kpool_cache_leave(cache);
	return true;
}

/* Fails if the list is busy or full, or @object was the last one pushed. */
static __always_inline bool kpool_cache_push(struct kpool_cache __percpu *cache, void *object)
{
	unsigned int room;
	void *head;

	if (!kpool_cache_enter(cache))
		return false;
	head = raw_cpu_read(cache->head);
	room = raw_cpu_read(cache->room);
	if (unlikely(head == object || check_sub_overflow(room, 1U, &room))) {
		kpool_cache_leave(cache);
		return false;
	}
	kpool_link_write(object, head);
	raw_cpu_write(cache->head, object);
	raw_cpu_write(cache->room, room);
	kpool_cache_leave(cache);
	return true;
}

/* Clear @words words at each end of the @size bytes at @p. */
static __always_inline void kpool_clear_ends(void *p, size_t size, const unsigned int words)
{
	u64 *front = p, *back = p + size - words * sizeof(u64);
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < words; i++) {
		WRITE_ONCE(front[i], 0);
		WRITE_ONCE(back[i], 0);
	}
}

/*
 * Clear an object of a class's @size. For small ones, starting memset() takes
 * longer than the rest of the allocation.
 */
static __always_inline void kpool_clear(void *p, size_t size)
{
	if (size > 64) {
		if (size <= 128)
			kpool_clear_ends(p, size, 8);
		else if (size <= 256)
			kpool_clear_ends(p, size, 16);
		else
			memset(p, 0, size);
	} else if (size > 32) {
		kpool_clear_ends(p, size, 4);
	} else if (size > 8) {
		kpool_clear_ends(p, size, 2);
	} else {
		*(u64 *)p = 0;
	}
}

#endif /* KPOOL_CACHE_H */
