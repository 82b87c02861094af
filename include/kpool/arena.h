/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arenas: bump a pointer, and free everything at once.
 *
 * An arena borrows its blocks from a pool, and counts in that pool's figures,
 * limit and out-of-memory handling. It takes no lock: its owner serialises all
 * calls but kpool_arena_usage(). Sizes, flags and contexts are as for
 * kpool_alloc(), and a call that fails changes nothing.
 *
 * A request that does not fit the current block starts a new one only if it is at
 * most a quarter of a block. A larger one leaves the current block in use. Up to
 * half a block it shares a side block with others like it, and above that it gets
 * a block of its own.
 *
 * After any sequence of calls, with a block being %PAGE_SIZE:
 *
 *	kpool_arena_usage() <= 4 * (bytes used + what is left of the reservation) + a block
 *
 * An arena frees nothing singly, so the bytes used are a running total:
 *
 * - An allocation counts its size, and the most padding that its alignment can need.
 * - A realloc counts the bytes that it adds, and a shrink takes none off. One that
 *   moves an allocation counts as a new allocation, unless that is the newest:
 *   nothing else has been allocated, moved or reserved since.
 * - A rewind takes both terms back to what they were at its mark, and a reset to 0.
 * - A call that cannot share memory counts its whole size, and at least a block.
 *   That is any call in a debug pool, and one with %__GFP_THISNODE that finds the
 *   current block, or the allocation to grow, on another node or in vmalloc memory.
 *
 * To keep this bound, a realloc or a reservation may need a block of up to twice
 * its size, and fails if it cannot have that. Only %__GFP_NOFAIL with
 * %__GFP_THISNODE settles for less: the page allocator's largest block.
 */
#ifndef _KPOOL_ARENA_H
#define _KPOOL_ARENA_H

#include <kpool/pool.h>
#include <linux/log2.h>

struct kpool_arena_action;

/*
 * Every field is private. An arena may live on the stack or in another
 * structure, and must not be copied.
 */
struct kpool_arena {
	unsigned long next;		/* first free byte of the current block */
	unsigned long fast_end;		/* how far inline code may bump; 0 turns it off */
	unsigned long end;		/* end of the current block */
	unsigned long start;		/* start of the current block */
	unsigned long marked;		/* only a rewind takes @next below this */
	unsigned long reserved;		/* end of the reservation, or 0 */
	unsigned long side;		/* first free byte of the side block, or 0 */
	struct kpool *pool;
	void *blocks;			/* newest block; each leads to the one before */
	struct kpool_arena_action *actions;	/* newest first */
	size_t usage;
	size_t copy_waste;		/* bytes left behind by growth in small steps */
	void *buffer;
	size_t buffer_size;
	u64 serial;			/* of the newest mark */
	u64 reset_serial;		/* marks up to this one are stale */
	u64 stale_from, stale_to;	/* so are those above the first, up to the second */
};

/* A point that an arena can go back to. Every field is private. */
struct kpool_arena_mark {
	const struct kpool_arena *arena;
	u64 serial;
	unsigned long next, end, start, side;
	size_t copy_waste;
	void *blocks;
	struct kpool_arena_action *actions;
};

/* Flags that the current block, as it stands, may not satisfy. */
#define __KPOOL_ARENA_SLOW_GFP	(__GFP_THISNODE | GFP_ZONEMASK)

void *__kpool_arena_slow(struct kpool_arena *arena, size_t size, size_t align, gfp_t gfp)
	__realloc_size(2);

/**
 * kpool_arena_init() - set up an empty arena, allocating nothing
 * @arena: the arena
 * @pool: where its blocks come from
 *
 * Context: Any.
 */
static inline void kpool_arena_init(struct kpool_arena *arena, struct kpool *pool)
{
	*arena = (struct kpool_arena){ .pool = pool };
}

/**
 * kpool_arena_init_buffer() - set up an arena that starts in the caller's memory
 * @arena: the arena
 * @pool: where blocks come from once @buffer is full
 * @buffer: served from its first byte. It holds no bookkeeping, is never freed,
 *	and must outlive the arena.
 * @size: the size of @buffer
 *
 * Context: Any.
 */
void kpool_arena_init_buffer(struct kpool_arena *arena, struct kpool *pool, void *buffer,
			     size_t size);

/**
 * kpool_arena_destroy() - run an arena's actions and free all its memory
 * @arena: the arena, which is then as new
 *
 * Context: Wherever kfree() may be called.
 */
void kpool_arena_destroy(struct kpool_arena *arena);

/**
 * KPOOL_SCOPED_ARENA() - declare an arena that is destroyed on leaving the scope
 * @name: the name of the &struct kpool_arena variable
 * @from: the pool that its blocks come from
 */
#define KPOOL_SCOPED_ARENA(name, from) \
	struct kpool_arena name __attribute__((__cleanup__(kpool_arena_destroy))) = \
		{ .pool = (from) }

/**
 * kpool_arena_alloc_aligned() - allocate with a given alignment
 * @arena: the arena
 * @size: in bytes
 * @align: a power of two up to %PAGE_SIZE; any other is misuse
 * @gfp: as for kpool_alloc(). %__GFP_ACCOUNT charges the blocks that this call adds.
 *
 * Return: The memory, %ZERO_SIZE_PTR if @size is 0, or NULL.
 */
static __always_inline __realloc_size(2)
void *kpool_arena_alloc_aligned(struct kpool_arena *arena, size_t size, size_t align, gfp_t gfp)
{
	unsigned long p = ALIGN(arena->next, align);
	unsigned long next = p + size;
	void *memory;

	if (__KPOOL_CHECKED)
		return __kpool_arena_slow(arena, size, align, gfp);

	/* "next <= p" is a size of 0, or one so large that it wraps. */
	if (unlikely(next <= p || next > arena->fast_end || (gfp & __KPOOL_ARENA_SLOW_GFP) ||
		     !is_power_of_2(align) || align > PAGE_SIZE))
		return __kpool_arena_slow(arena, size, align, gfp);

	arena->next = next;
	memory = (void *)p;
	/* Under init_on_alloc, what an arena has left is zero already. */
	if ((gfp & __GFP_ZERO) && !want_init_on_alloc(0))
		memset(memory, 0, size);
	/* A size known only at run time is not worth the call. */
	if (__KPOOL_BOUNDS && __builtin_constant_p(size))
		return __kpool_not_null(__kpool_bounded(memory, size));
	OPTIMIZER_HIDE_VAR(memory);	/* or the compiler forgets what follows */
	return __kpool_not_null(memory);
}

/**
 * kpool_arena_alloc() - allocate, aligned to 8
 * @arena: the arena
 * @size: in bytes
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_alloc_aligned().
 */
static __always_inline __realloc_size(2)
void *kpool_arena_alloc(struct kpool_arena *arena, size_t size, gfp_t gfp)
{
	return kpool_arena_alloc_aligned(arena, size, 8, gfp);
}

/**
 * kpool_arena_alloc_bytes() - allocate with no alignment and no padding
 * @arena: the arena
 * @size: in bytes
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_alloc_aligned().
 */
static __always_inline __realloc_size(2)
void *kpool_arena_alloc_bytes(struct kpool_arena *arena, size_t size, gfp_t gfp)
{
	return kpool_arena_alloc_aligned(arena, size, 1, gfp);
}

/**
 * kpool_arena_zalloc() - allocate zeroed memory, aligned to 8
 * @arena: the arena
 * @size: in bytes
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_alloc_aligned().
 */
static __always_inline __realloc_size(2)
void *kpool_arena_zalloc(struct kpool_arena *arena, size_t size, gfp_t gfp)
{
	return kpool_arena_alloc(arena, size, gfp | __GFP_ZERO);
}

/**
 * kpool_arena_alloc_array() - allocate an array, aligned to 8
 * @arena: the arena
 * @n: the number of elements
 * @size: the size of one
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_alloc_aligned(); NULL if the product overflows.
 */
static __always_inline __realloc_size(2, 3)
void *kpool_arena_alloc_array(struct kpool_arena *arena, size_t n, size_t size, gfp_t gfp)
{
	return kpool_arena_alloc(arena, __kpool_array_size(n, size), gfp);
}

/**
 * kpool_arena_realloc() - resize an allocation, keeping its contents
 * @arena: the arena that @p came from
 * @p: the allocation, or NULL or %ZERO_SIZE_PTR to make one
 * @old_size: its present size
 * @size: its new size
 * @gfp: as for kpool_arena_alloc_aligned(); %__GFP_ZERO clears the added bytes
 *
 * The newest allocation grows in place where it fits. Memory that moves is
 * aligned to 8. Any other is copied each time it grows, until it gets a block of
 * its own, which doubles as it fills: above a quarter of a block, or sooner if
 * small steps have filled a block with copies. A shrink never moves or fails. An
 * allocation that is resized after a mark counts as allocated after it.
 *
 * Return: The allocation, %ZERO_SIZE_PTR if @size is 0, or NULL, which leaves @p whole.
 */
void * __must_check kpool_arena_realloc(struct kpool_arena *arena, void *p, size_t old_size,
					size_t size, gfp_t gfp) __realloc_size(4);

/**
 * kpool_arena_memdup() - copy memory into an arena, aligned to 8
 * @arena: the arena
 * @src: what to copy
 * @size: in bytes
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_alloc_aligned().
 */
void *kpool_arena_memdup(struct kpool_arena *arena, const void *src, size_t size, gfp_t gfp)
	__realloc_size(3);

/**
 * kpool_arena_strndup() - copy the start of a string into an arena, packed
 * @arena: the arena
 * @s: the string, or NULL. It need not be terminated within @max bytes.
 * @max: the most characters to copy. The copy is always terminated.
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: As kpool_arena_strdup().
 */
char *kpool_arena_strndup(struct kpool_arena *arena, const char *s, size_t max, gfp_t gfp);

/**
 * kpool_arena_strdup() - copy a string into an arena, packed
 * @arena: the arena
 * @s: the string, or NULL
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Return: The copy, or NULL if there is no memory or @s is NULL.
 */
static __always_inline char *kpool_arena_strdup(struct kpool_arena *arena, const char *s, gfp_t gfp)
{
	return kpool_arena_strndup(arena, s, INT_MAX, gfp);
}

/**
 * kpool_arena_asprintf() - format a string into an arena, packed
 * @arena: the arena
 * @gfp: as for kpool_arena_alloc_aligned()
 * @fmt: as for snprintf()
 * @...: the arguments for @fmt
 *
 * Return: The string, or NULL.
 */
__printf(3, 4)
char *kpool_arena_asprintf(struct kpool_arena *arena, gfp_t gfp, const char *fmt, ...);

/**
 * kpool_arena_reserve() - make sure that coming requests cannot fail
 * @arena: the arena
 * @size: their total in bytes, counting each with its alignment padding
 * @gfp: as for kpool_arena_alloc_aligned()
 *
 * Until the next rewind, reset or destroy, requests that fit in @size take no
 * lock and call no allocator. They may be made under a raw spinlock, in an NMI
 * and on PREEMPT_RT, with flags that do not block. Every request that the
 * current block serves uses the reservation up, in the order made. What is
 * left of an earlier reservation counts towards @size, and is never cut short.
 *
 * Return: 0; -ENOMEM; or -EINVAL if @gfp is misuse.
 */
int __must_check kpool_arena_reserve(struct kpool_arena *arena, size_t size, gfp_t gfp);

/**
 * kpool_arena_save() - mark the arena's present state
 * @arena: the arena
 *
 * Context: Any.
 * Return: A mark for kpool_arena_rewind(). It need not be used or released.
 */
struct kpool_arena_mark kpool_arena_save(struct kpool_arena *arena);

/**
 * kpool_arena_rewind() - run the actions and free the memory that came after a mark
 * @arena: the arena
 * @mark: from kpool_arena_save() on @arena. It stays valid, and so do older
 *	marks. Newer ones go stale, as all do at a reset or destroy. A stale or
 *	foreign mark is misuse, and where it is noticed the call does nothing.
 *
 * Context: Wherever kfree() may be called.
 */
void kpool_arena_rewind(struct kpool_arena *arena, struct kpool_arena_mark mark);

/**
 * kpool_arena_reset() - run all actions and free all allocations, to use the arena again
 * @arena: the arena
 *
 * The pool keeps the blocks for a while, so a steady loop of use and reset does
 * not reach the page allocator.
 *
 * Context: Wherever kfree() may be called.
 */
void kpool_arena_reset(struct kpool_arena *arena);

/**
 * kpool_arena_add_action_or_reset() - have a function called when the arena lets go
 * @arena: the arena
 * @action: called by the rewind, reset or destroy that passes this point, in
 *	its context, newest first, before any memory goes. It must not use @arena.
 * @data: the argument for @action
 * @gfp: for a record of three pointers, which is allocated in @arena
 *
 * Return: 0, or -ENOMEM after calling @action at once.
 */
int __must_check kpool_arena_add_action_or_reset(struct kpool_arena *arena,
						 void (*action)(void *), void *data, gfp_t gfp);

/**
 * kpool_arena_usage() - the memory that an arena holds
 * @arena: the arena
 *
 * Context: Any, and at the same time as any other call.
 * Return: The bytes held, with rounding and bookkeeping, without the caller's buffer.
 */
static inline size_t kpool_arena_usage(const struct kpool_arena *arena)
{
	return READ_ONCE(arena->usage);
}

#endif /* _KPOOL_ARENA_H */
