/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fast paths: one CPU's list of one class. Nothing here is for consumers to
 * call. It is in their sight so that a constant size can be served inline.
 *
 * A CPU changes its list in a section, with preemption off and the busy flag
 * set. That takes no atomic instruction and masks no interrupt. An interrupt
 * that finds the flag set leaves the list alone and goes to the shared lists.
 * One that arrives between the test and the set has come and gone before the
 * section reads anything, and leaves the flag clear.
 */
#ifndef _KPOOL_CACHE_H
#define _KPOOL_CACHE_H

#include <linux/compiler.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

/* Where the kernel checks allocations, it must see every one, so none is served inline. */
#define __KPOOL_CHECKED	(IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KMSAN) || \
			 IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP) || IS_ENABLED(CONFIG_LOCKDEP))

/* Its CPU alone changes it, in a section; others may read it for the statistics. */
struct __kpool_cache {
	void *head;		/* a list that ends at __kpool_map.end */
	unsigned int room;	/* @cap less the length of the list */
	u8 busy;
	u16 cap;
	void *remote;		/* other nodes' objects, on their way home */
	unsigned int nr_remote;
} __aligned(32);

struct __kpool_map {
	unsigned long base;	/* start of the direct map */
	unsigned long span;	/* all level-two memory is this near to @base; only grows */
	unsigned long fast_span;/* the first @span, or 0 if every free needs care */
	unsigned long key;	/* secret and odd */
	unsigned long inverse;	/* of @key, modulo the word */
	void *end;		/* ends every list; its own link is invalid */
};

extern struct __kpool_map __kpool_map;

bool __kpool_link_plausible(const void *next);

/* Spares a caller's test for NULL on the path that cannot give it. */
static __always_inline void *__kpool_not_null(void *p)
{
	if (!p)
		__builtin_unreachable();
	return p;
}

/* To KASAN a free object is poisoned, link and all. */
static __no_kasan_or_inline unsigned long __kpool_peek(const void *p)
{
	return *(const unsigned long *)p;
}

static __no_kasan_or_inline void __kpool_poke(void *p, unsigned long word)
{
	*(unsigned long *)p = word;
}

/*
 * A link is the next object's offset, mixed with the address of the link and
 * multiplied by a secret. The multiplication carries damage to any byte into
 * the high bits, so one compare rejects nearly every link that was overwritten,
 * and the end of the list as well.
 */
static __always_inline void __kpool_link_write(const struct __kpool_map *map, void *object,
					       const void *next)
{
	unsigned long offset = (unsigned long)next - map->base;

	__kpool_poke(object, (offset ^ (unsigned long)object) * map->inverse);
}

static __always_inline bool __kpool_link_read(const struct __kpool_map *map, const void *object,
					      void **next)
{
	unsigned long offset = (__kpool_peek(object) * map->key) ^ (unsigned long)object;

	/* The span grew before any object beyond it was listed. */
	if (unlikely(offset >= data_race(map->span)))
		return false;
	*next = (void *)(map->base + offset);

	/* The direct map fills too much of a 32-bit word for the compare alone. */
	return BITS_PER_LONG > 32 || __kpool_link_plausible(*next);
}

/* Start a section, unless this has interrupted one. */
static __always_inline bool __kpool_cache_enter(struct __kpool_cache __percpu *cache)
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

static __always_inline void __kpool_cache_leave(struct __kpool_cache __percpu *cache)
{
	barrier();	/* and sees every change before the flag goes */
	raw_cpu_write(cache->busy, 0);
	preempt_enable();
}

/* Returns NULL if the list is busy, empty or corrupt. */
static __always_inline void *__kpool_cache_pop(struct __kpool_cache __percpu *cache)
{
	void *object, *next;

	if (!__kpool_cache_enter(cache))
		return NULL;
	object = raw_cpu_read(cache->head);
	if (!__kpool_link_read(&__kpool_map, object, &next)) {
		__kpool_cache_leave(cache);
		return NULL;
	}
	raw_cpu_write(cache->head, next);
	raw_cpu_inc(cache->room);
	__kpool_cache_leave(cache);
	return __kpool_not_null(object);
}

/* Fails if the list is busy or full, or @object was the last one pushed. */
static __always_inline bool __kpool_cache_push(struct __kpool_cache __percpu *cache, void *object)
{
	void *head;

	if (!__kpool_cache_enter(cache))
		return false;
	head = raw_cpu_read(cache->head);
	if (unlikely(head == object || !raw_cpu_read(cache->room))) {
		__kpool_cache_leave(cache);
		return false;
	}
	__kpool_link_write(&__kpool_map, object, head);
	raw_cpu_write(cache->head, object);
	raw_cpu_dec(cache->room);
	__kpool_cache_leave(cache);
	return true;
}

#endif /* _KPOOL_CACHE_H */
