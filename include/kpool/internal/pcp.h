/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Per-CPU free lists (pcp). Nothing here is for consumers to call. It is in
 * their sight so that an allocation can be served inline.
 *
 * A CPU locks its own list by turning preemption off and setting a flag. That
 * takes no atomic instruction and masks no interrupt. An interrupt that finds
 * the flag set leaves the list alone, and goes to the cache's shared bins. One
 * that arrives between the test and the set has finished before the interrupted
 * code reads the list, and leaves the flag clear.
 *
 * checkpatch-ignore: COMPLEX_MACRO, as it takes a list of attributes for a value.
 */
#ifndef _KPOOL_INTERNAL_PCP_H
#define _KPOOL_INTERNAL_PCP_H

#include <linux/compiler.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

/*
 * Whether a sanitizer keeps shadow memory. KASAN's hardware tags need none: where a
 * boot turns them on, pools cache nothing, so inline code finds its lists empty.
 */
#define __KPOOL_SHADOWED (IS_ENABLED(CONFIG_KASAN_GENERIC) || IS_ENABLED(CONFIG_KASAN_SW_TAGS) || \
			  IS_ENABLED(CONFIG_KMSAN))

/* Where the kernel checks allocations, it must see every one, so none is served inline. */
#define __KPOOL_CHECKED	(__KPOOL_SHADOWED || IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP) || \
			 IS_ENABLED(CONFIG_LOCKDEP))

/* One CPU's free objects of one cache. Only that CPU changes it; others read it for statistics. */
struct __kpool_pcp {
	void *head;		/* the list, which ends at __kpool_mem.end */
	unsigned int room;	/* @cap minus the length of the list */
	u8 locked;
	u16 cap;		/* the longest that the list may get */
	void *remote;		/* freed objects of other nodes, which go back in a batch */
	unsigned int nr_remote;
	unsigned int last_room;	/* @room, when the CPU last looked for lists that it has left */
} __aligned(32);

/* The bounds of the kernel's direct map, and the secret that encodes free-list links. */
struct __kpool_mem {
	unsigned long base;	/* start of the direct map */
	unsigned long span;	/* every cache's blocks end before @base + @span; only grows */
	unsigned long key;	/* secret and odd */
	unsigned long inverse;	/* of @key, modulo the word */
	void *end;		/* ends every list; its own link is invalid */
};

extern struct __kpool_mem __kpool_mem;

bool __kpool_link_plausible(const void *next);

/* Tell the compiler that @p is not NULL, so that it drops the caller's test. */
static __always_inline void *__kpool_not_null(void *p)
{
	if (!p)
		__builtin_unreachable();
	return p;
}

/* KMSAN is to take a read for initialised, and not to see a write. */
#ifdef CONFIG_KMSAN
#define __kpool_unchecked_read	noinline __no_kmsan_checks notrace __maybe_unused
#define __kpool_unchecked_write	noinline __no_sanitize_memory notrace __maybe_unused
#else
#define __kpool_unchecked_read	__no_kasan_or_inline
#define __kpool_unchecked_write	__no_kasan_or_inline
#endif

/* These two reach a free object's link, which a sanitizer has poisoned with the rest. */
static __kpool_unchecked_read unsigned long __kpool_read_nocheck(const void *p)
{
	return *(const unsigned long *)p;
}

static __kpool_unchecked_write void __kpool_write_nocheck(void *p, unsigned long word)
{
	*(unsigned long *)p = word;
}

/*
 * A list's entry is one word of a free object, and holds the link to the next
 * entry: that entry's offset in the direct map, mixed with this one's address
 * and multiplied by a secret. The multiplication carries damage to any byte into
 * the high bits, so one compare rejects nearly every link that was overwritten,
 * and the end of the list as well.
 */
static __always_inline void __kpool_link_write(void *entry, const void *next)
{
	unsigned long offset = (unsigned long)next - __kpool_mem.base;

	__kpool_write_nocheck(entry, (offset ^ (unsigned long)entry) * __kpool_mem.inverse);
}

static __always_inline bool __kpool_link_read(const void *entry, void **next)
{
	unsigned long offset = __kpool_read_nocheck(entry) * __kpool_mem.key ^ (unsigned long)entry;

	/* The span grew before any object beyond it was listed. */
	if (unlikely(offset >= data_race(__kpool_mem.span)))
		return false;
	*next = (void *)(__kpool_mem.base + offset);

	/* The direct map fills too much of a 32-bit word for the compare alone. */
	return BITS_PER_LONG > 32 || __kpool_link_plausible(*next);
}

/* Lock this CPU's list. Fails only in an interrupt that arrived while it was locked. */
static __always_inline bool __kpool_pcp_trylock(struct __kpool_pcp __percpu *pcp)
{
	preempt_disable();
	if (unlikely(raw_cpu_read(pcp->locked))) {
		preempt_enable();
		return false;
	}
	raw_cpu_write(pcp->locked, 1);
	barrier();	/* an interrupt sees the flag before any change to the list */
	return true;
}

static __always_inline void __kpool_pcp_unlock(struct __kpool_pcp __percpu *pcp)
{
	barrier();	/* an interrupt sees every change before the flag is cleared */
	raw_cpu_write(pcp->locked, 0);
	preempt_enable();
}

/* Take the first entry of this CPU's list. NULL if the list is locked, empty or corrupt. */
static __always_inline void *__kpool_pcp_pop(struct __kpool_pcp __percpu *pcp)
{
	void *entry, *next;

	if (!__kpool_pcp_trylock(pcp))
		return NULL;
	entry = raw_cpu_read(pcp->head);
	if (!__kpool_link_read(entry, &next)) {
		__kpool_pcp_unlock(pcp);
		return NULL;
	}
	raw_cpu_write(pcp->head, next);
	raw_cpu_inc(pcp->room);
	__kpool_pcp_unlock(pcp);
	return __kpool_not_null(entry);
}

/* Fails if this CPU's list is locked or full, or starts with @entry, which is a double free. */
static __always_inline bool __kpool_pcp_push(struct __kpool_pcp __percpu *pcp, void *entry)
{
	void *head;

	if (!__kpool_pcp_trylock(pcp))
		return false;
	head = raw_cpu_read(pcp->head);
	if (unlikely(head == entry || !raw_cpu_read(pcp->room))) {
		__kpool_pcp_unlock(pcp);
		return false;
	}
	__kpool_link_write(entry, head);
	raw_cpu_write(pcp->head, entry);
	raw_cpu_dec(pcp->room);
	__kpool_pcp_unlock(pcp);
	return true;
}

#endif /* _KPOOL_INTERNAL_PCP_H */
