/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kind of memory, and what the wrappers of a watched module's calls use to tell
 * the checker about it. Each kind is in a file of kinds/.
 */
#ifndef KPOOL_CHECK_KIND_H
#define KPOOL_CHECK_KIND_H

#include "check/record.h"

/* The least that is added to an object for its red zone. */
#define KPOOL_PAD		8

/* The ways to free. */
#define KPOOL_BY_KFREE		BIT(0)
#define KPOOL_BY_KVFREE		BIT(1)
#define KPOOL_BY_VFREE		BIT(2)
#define KPOOL_BY_CACHE		BIT(3)
#define KPOOL_BY_PAGES		BIT(4)
#define KPOOL_BY_PERCPU		BIT(5)
#define KPOOL_BY_CACHE_END	BIT(6)
#define KPOOL_BY_MEMPOOL_END	BIT(7)
#define KPOOL_BY_WORKQUEUE_END	BIT(8)
/* Those that are given the address of the object's bytes. */
#define KPOOL_BY_ADDRESS	(KPOOL_BY_KFREE | KPOOL_BY_KVFREE | KPOOL_BY_VFREE | KPOOL_BY_CACHE)

struct kpool_watch;
struct kpool_watched;

/* A call that frees. */
struct kpool_free {
	unsigned int way;
	const char *function;
	unsigned long caller;
	const void *alias;		/* the address of the page that is freed */
	struct kmem_cache *cache;
	unsigned int order;
	bool rcu;			/* it frees after a grace period */
	bool nolock;			/* it is made where kfree() may not be */
};

/* Only @name is needed. All of these functions are called in atomic context, except as noted. */
struct kpool_kind {
	const char *name;		/* one word */
	unsigned int freed_by;		/* the right ways to free it */
	/* Whether @call, which frees in a right way, also has the right arguments. */
	bool (*fits)(const struct kpool_watched *watched, const struct kpool_free *call);
	/* Where its bytes are, or NULL. With this it gets a red zone and poison. */
	void *(*memory)(void *p, int cpu);
	/* Give it to the kernel; may sleep for vmalloc's memory. With this it is quarantined. */
	void (*free)(const struct kpool_watched *watched);
	/* False if it can be seen to be no longer the module's, although no free was seen. */
	bool (*is_owned)(const struct kpool_watched *watched);
	bool per_cpu;			/* it has bytes for each CPU */
	bool remembered;		/* its record outlasts it, to show a second free */
	bool handed_on;			/* it is usual for other code to free it, and no escape */
};

/* All that is known of an object, besides its address and its size. */
struct kpool_shape {
	const struct kpool_kind *kind;
	size_t room;			/* its size with its red zone */
	void *owner;			/* for the kind's own use */
	bool keeps_contents;		/* it may be used after its free, so it gets no poison */
	bool scarce;			/* it skips the quarantine */
	bool billed;			/* its cache bills a cgroup, whatever the flags are */
};

/* The record of a watched module's object. It is freed by RCU. */
struct kpool_watched {
	struct kpool_record record;
	struct kpool_shape shape;
	bool excused;			/* a bad free of it has been reported, so it is no leak */
	union {
		unsigned long freer;	/* set with the record's state */
		size_t overrun;		/* of a leaked object: the damage's offset, or 0 */
	};
	const char *freed_by;		/* the name of @freer, once that could be saved */
	union {
		struct list_head quarantine;
		struct kpool_deferred deferred;
	};
};

/* A call that allocates. The wrapper fills in the fields up to @old_size. */
struct kpool_call {
	const struct kpool_kind *kind;	/* NULL if it is only to be failed */
	size_t size;
	gfp_t gfp;
	unsigned long caller;
	size_t old_size;		/* of the object that a realloc will free */
	struct kpool_watch *watch;	/* NULL if the caller is not watched */
	struct kpool_watched *watched;	/* NULL if the object gets no record */
};

/* watch.c. The wrapper itself calls kpool_watch_begin(), which counts the frames. */
bool kpool_watch_begin(struct kpool_call *call);
void kpool_watch_end(struct kpool_call *call, const void *p, struct kpool_shape shape);
void kpool_watch_miss(unsigned long caller);
bool kpool_watch_peek(const void *p, struct kpool_watched *copy);
void kpool_watch_retype(const void *p, const struct kpool_kind *from, const struct kpool_kind *to);

/* free.c */
bool kpool_watch_free(const void *p, const struct kpool_free *call);
bool kpool_watch_free_nolock(const void *p, const struct kpool_free *call);
int kpool_watch_check(const void *p, const struct kpool_free *call, struct kpool_watched *copy);
void kpool_watch_forget(const void *p, unsigned long caller);

/* quarantine.c */
void *kpool_red_zone_damage(const struct kpool_watched *watched, void *at);
void kpool_quarantine_flush(const void *owner);

/* For &kpool_kind.memory. */
static inline void *kpool_plain_memory(void *p, int cpu)
{
	return p;
}

/*
 * Whether a no-lock call may take the checker's locks and the slab allocator's. Whoever
 * holds one of those has interrupts off, or on PREEMPT_RT may have been interrupted.
 * There, and where lockdep checks for that, a raw spinlock rules them out too.
 */
static inline bool kpool_watch_may_lock(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || IS_ENABLED(CONFIG_PROVE_RAW_LOCK_NESTING))
		return preemptible();
	return !irqs_disabled() && !in_nmi();
}

#endif /* KPOOL_CHECK_KIND_H */
