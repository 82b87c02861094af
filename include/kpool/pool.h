/* SPDX-License-Identifier: GPL-2.0-only */
/* Pools: named heaps that own their memory, count it, and can be capped. */
#ifndef _KPOOL_POOL_H
#define _KPOOL_POOL_H

#include <kpool/internal/compat.h>
#include <kpool/internal/release.h>
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/err.h>
#include <linux/gfp.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/types.h>

struct device;
struct kpool;

/* The longest name of a pool, before any "#2" suffix. */
#define KPOOL_NAME_MAX	63
/* The largest alignment that kpool_new() takes, and that a typed cache has by default. */
#define KPOOL_MAX_ALIGN	64

/* In &kpool_options.flags: check every object, at the price of speed and memory. */
#define KPOOL_DEBUG	BIT(0)
/*
 * In &kpool_options.flags: bill all blocks to the memory cgroup of the task that creates
 * the pool, whoever allocates. __GFP_ACCOUNT then changes nothing, and takes the fast path.
 */
#define KPOOL_ACCOUNT	BIT(1)

/**
 * struct kpool_options - how to set a pool up
 * @max_small: the largest request that size-class lists serve, from 8 to
 *	131072 bytes; 0 means 4096
 * @limit: the cap on &kpool_stats.bytes_held; 0 means none
 * @flags: any of %KPOOL_DEBUG and %KPOOL_ACCOUNT
 */
struct kpool_options {
	size_t max_small;
	size_t limit;
	unsigned int flags;
};

/**
 * struct kpool_stats - a pool's figures
 * @blocks: blocks held: caches', large objects', arenas' and idle ones
 * @bytes_held: memory taken from the kernel for them, with their bookkeeping,
 *	but without the pool's own fixed and per-CPU structures
 * @bytes_peak: the highest that @bytes_held has been
 * @objects: live objects, small and large, and those in caches' stocks
 * @bytes_in_use: their rounded sizes
 * @large_objects: those of @objects that have a block of their own
 * @large_bytes: their share of @bytes_in_use
 * @arena_blocks: blocks that live arenas hold
 * @arena_bytes: their share of @bytes_held
 * @failures: requests that got NULL
 * @errors: reports of misuse
 *
 * Exact when the pool is quiet, and never negative or wrapped when it is busy.
 */
struct kpool_stats {
	u64 blocks;
	u64 bytes_held;
	u64 bytes_peak;
	u64 objects;
	u64 bytes_in_use;
	u64 large_objects;
	u64 large_bytes;
	u64 arena_blocks;
	u64 arena_bytes;
	u64 failures;
	u64 errors;
};

/**
 * struct kpool_oom_handler - what a pool calls when it is refused memory
 * @reclaim: free something and return true to have the request tried again, or
 *	return false to let it fail. It gets the request's size, and its flags less
 *	what a scope such as memalloc_nofs_save() forbids. It runs in the
 *	requester's context, perhaps on several CPUs at once, and may sleep only if
 *	those flags allow it. It may free to the pool, and do nothing else with it.
 *
 * It is called once the pool has released what it caches, before the kernel's OOM
 * killer, and never for a request that could not fit whatever it freed. For a
 * caller that may sleep it is called until the request fits, or a round of 64 calls
 * frees nothing; for any other, and with %__GFP_NOFAIL, at most 64 times.
 * It is not called while frees that wait for RCU would make room.
 *
 * Embed it, and reach your own state with container_of().
 */
struct kpool_oom_handler {
	bool (*reclaim)(struct kpool_oom_handler *handler, size_t size, gfp_t gfp);
};

/*
 * The pool named "default", which lives as long as kpool.ko or the embedded copy.
 * It is shared, so destroying it or setting its handler or limit is misuse.
 */
extern struct kpool *const kpool_default;

/**
 * kpool_create() - make a pool
 * @name: 1 to 63 printable ASCII characters without a space or "/", and not "."
 *	or "..". It is copied. A name in use gets a suffix, as in "eth#2".
 * @options: NULL for the defaults
 *
 * Context: Process context. May sleep.
 * Return: The pool, or ERR_PTR(-EINVAL) or ERR_PTR(-ENOMEM) with the cause logged.
 */
struct kpool *kpool_create(const char *name, const struct kpool_options *options);

/**
 * devm_kpool_create() - make a pool that is destroyed when a device is unbound
 * @dev: the device
 * @name: as for kpool_create()
 * @options: as for kpool_create()
 *
 * Context: Process context. May sleep.
 * Return: As kpool_create().
 */
struct kpool *devm_kpool_create(struct device *dev, const char *name,
				const struct kpool_options *options);

/**
 * kpool_destroy() - remove a pool and release its name
 * @pool: the pool, NULL or an ERR_PTR()
 *
 * Its typed caches are destroyed with it. Objects and arena blocks that are still
 * live are logged. They stay valid, and can be freed, until kpool.ko is unloaded
 * or the embedded copy stops.
 *
 * Context: Process context. May sleep.
 */
void kpool_destroy(struct kpool *pool);

/**
 * kpool_alloc() - allocate an object
 * @pool: the pool
 * @size: in bytes, at most %INT_MAX
 * @gfp: as for kmalloc(), but DMA, DMA32, HIGHMEM and MOVABLE are misuse
 *
 * The object is aligned to 8, and to the largest power of two up to %PAGE_SIZE
 * that divides @size. Up to eight pages it is physically contiguous. Above that it
 * may be vmalloc memory, as from kvmalloc(), and the OOM killer is not started for
 * it. It shares cache lines with other objects, unless @size is a multiple of one.
 *
 * Context: Wherever kmalloc() may be called with @gfp.
 * Return: The object, %ZERO_SIZE_PTR if @size is 0, or NULL.
 */
void *kpool_alloc(struct kpool *pool, size_t size, gfp_t gfp) __alloc_size(2);

/**
 * kpool_free() - free an object
 * @p: an object of any pool, NULL or %ZERO_SIZE_PTR
 *
 * Context: Wherever kfree() may be called, on any CPU.
 */
void kpool_free(const void *p);

/**
 * kpool_free_sized() - free an object faster, given its pool and size
 * @pool: the pool that @p belongs to
 * @p: the object, NULL or %ZERO_SIZE_PTR
 * @size: the size given to the latest call that allocated or resized @p. Only
 *	debug pools check it.
 *
 * Context: As kpool_free().
 */
void kpool_free_sized(struct kpool *pool, const void *p, size_t size);

/* This makes kpool_alloc() and kpool_free_sized() macros, which call pool/alloc.c and free.c. */
#include <kpool/internal/inline.h>

/**
 * kpool_zalloc() - allocate a zeroed object
 * @pool: the pool
 * @size: in bytes
 * @gfp: as for kpool_alloc()
 *
 * Return: As kpool_alloc().
 */
static __always_inline __alloc_size(2) void *kpool_zalloc(struct kpool *pool, size_t size,
							  gfp_t gfp)
{
	return kpool_alloc(pool, size, gfp | __GFP_ZERO);
}

/* As size_mul(), but the compiler does not see SIZE_MAX reach an allocator, and warn. */
static __always_inline size_t __kpool_array_size(size_t n, size_t size)
{
	size_t bytes;

	if (unlikely(check_mul_overflow(n, size, &bytes))) {
		bytes = SIZE_MAX;
		OPTIMIZER_HIDE_VAR(bytes);
	}
	return bytes;
}

/**
 * kpool_alloc_array() - allocate an array as one object
 * @pool: the pool
 * @n: the number of elements
 * @size: the size of one
 * @gfp: as for kpool_alloc()
 *
 * Return: As kpool_alloc(); NULL if the product overflows.
 */
static __always_inline __alloc_size(2, 3) void *kpool_alloc_array(struct kpool *pool, size_t n,
								  size_t size, gfp_t gfp)
{
	return kpool_alloc(pool, __kpool_array_size(n, size), gfp);
}

/**
 * kpool_realloc() - resize an object, keeping its contents
 * @pool: the pool that @p belongs to
 * @p: the object, or NULL or %ZERO_SIZE_PTR to allocate one
 * @size: the new size; 0 frees @p
 * @gfp: as for kpool_alloc(). As with krealloc(), %__GFP_ZERO clears the added
 *	bytes only if every earlier call for this object had it too.
 *
 * A smaller @size never fails, if @p has the alignment that it needs, up to 64. The
 * object may then stay where it is, whatever @gfp says of nodes and cgroups. A
 * large object that grows by small steps is given, and charged, spare room: up to
 * twice its size, or under a limit a quarter more, which the handler may have to free.
 *
 * Context: Wherever krealloc() may be called with @gfp.
 * Return: The object, which may have moved; %ZERO_SIZE_PTR if @size is 0; or
 * NULL, which leaves @p whole.
 */
void * __must_check kpool_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
	__realloc_size(3);

/**
 * kpool_alloc_bulk() - allocate several objects of one size, or none
 * @pool: the pool
 * @size: the size of each
 * @gfp: as for kpool_alloc()
 * @n: how many
 * @out: receives them; its contents mean nothing after a failure
 *
 * Context: As kpool_alloc().
 * Return: True if all @n were allocated.
 */
bool __must_check kpool_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n,
				   void **out);

/**
 * kpool_free_bulk() - free several objects
 * @n: how many
 * @objects: whatever kpool_free() takes, of any pools and sizes
 *
 * Context: As kpool_free().
 */
void kpool_free_bulk(size_t n, void **objects);

/**
 * kpool_shrink() - give every block that holds no live object back to the kernel
 * @pool: the pool
 *
 * While a CPU is coming or going, what it and the offline ones have cached may stay.
 *
 * Context: Process context, a shrinker included. It interrupts each CPU that has
 * something cached, and sleeps for an RCU grace period if any frees wait for one.
 */
void kpool_shrink(struct kpool *pool);

/**
 * kpool_get_stats() - read a pool's figures
 * @pool: the pool
 * @stats: receives them
 *
 * Context: Process context. May sleep.
 */
void kpool_get_stats(struct kpool *pool, struct kpool_stats *stats);

/**
 * kpool_set_oom_handler() - choose what a pool calls when it is refused memory
 * @pool: the pool, which must not be the default pool
 * @handler: the new handler, or NULL for none
 *
 * Context: Process context. Sleeps until the previous handler has returned on
 * every CPU, so hold no lock that it takes.
 * Return: The previous handler, or NULL.
 */
struct kpool_oom_handler *kpool_set_oom_handler(struct kpool *pool,
						struct kpool_oom_handler *handler);

/**
 * kpool_set_limit() - cap the memory that a pool holds
 * @pool: the pool
 * @limit: in bytes; 0 means none. Cached and partly used blocks count, as does
 *	freed memory until the kernel has it back. Only %__GFP_NOFAIL passes it.
 *
 * Context: Process context. May sleep.
 * Return: 0; -EBUSY, with the old limit in force, if the pool holds more than
 * @limit even after a shrink; or -EINVAL for the default pool.
 */
int kpool_set_limit(struct kpool *pool, size_t limit);

/**
 * kpool_fail_nth() - make one coming allocation in a debug pool fail
 * @pool: the pool
 * @n: which allocation from now, in the pool, its caches or its arenas; 0 disarms
 *
 * The handler is not called for that failure. Requests that cannot fail are not
 * counted: those with %__GFP_NOFAIL, reallocs that shrink, and those that an arena
 * serves from a reservation.
 *
 * Context: Process context.
 * Return: 0, or -EINVAL if @pool is not a debug pool.
 */
int kpool_fail_nth(struct kpool *pool, unsigned long n);

/**
 * kpool_new() - allocate a zeroed object and construct it
 * @pool: the pool
 * @type: the object's type, aligned to at most 64
 * @gfp: as for kpool_alloc()
 * @init: an ``int init(type *, ...)`` that returns a negative errno on failure
 * @...: further arguments for @init, evaluated only if it is called
 *
 * Return: The object; ERR_PTR(-ENOMEM); or, with the object freed, the error
 * that @init returned.
 */
#define kpool_new(pool, type, gfp, init, ...) \
	__kpool_new(__UNIQUE_ID(object), __UNIQUE_ID(err), pool, type, gfp, init, ##__VA_ARGS__)

/* checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since those arguments are names. */
#define __kpool_new(object, err, pool, type, gfp, init, ...) ({				\
	typeof(type) *object = kpool_zalloc(pool, sizeof(type), gfp);			\
	int err = object ? (init)(object, ##__VA_ARGS__) : -ENOMEM;			\
											\
	static_assert(__alignof__(type) <= KPOOL_MAX_ALIGN, "type is over-aligned");	\
	static_assert(__same_type((init)(object, ##__VA_ARGS__), int),			\
		      "a constructor returns int");					\
	if (unlikely(err < 0)) {							\
		kpool_free(object);							\
		object = ERR_PTR(err);							\
	}										\
	object;										\
})

/**
 * kpool_delete() - destruct an object and free it
 * @object: a typed pointer to the object; NULL and ERR_PTR() are ignored
 * @fini: a ``void fini(type *)``
 */
#define kpool_delete(object, fini) \
	__kpool_delete(__UNIQUE_ID(victim), __UNIQUE_ID(call), object, fini)

#define __kpool_delete(victim, call, object, fini) do {				\
	typeof(object) victim = (object);					\
	void (*call)(typeof(*victim) *it) = (fini);				\
										\
	if (!IS_ERR_OR_NULL(victim)) {						\
		call(victim);							\
		kpool_free(victim);						\
	}									\
} while (0)

#ifdef DEFINE_FREE
/* "void *p __free(kpool_free) = ..." frees p on leaving the scope, unless it is an ERR_PTR(). */
DEFINE_FREE(kpool_free, void *, if (!IS_ERR_OR_NULL(_T)) kpool_free(_T))
#endif

#endif /* _KPOOL_POOL_H */
