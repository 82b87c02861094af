/* SPDX-License-Identifier: GPL-2.0-only */
/* A tracker's memory, by the code that allocated it. */
#ifndef KPOOL_CHECK_SITE_H
#define KPOOL_CHECK_SITE_H

#include "check/tracker.h"

/* The frames that are kept of a stack, from kpool's caller outwards. */
#define KPOOL_STACK_DEPTH	8
/* The most frames of kpool's own that may come before those. */
#define KPOOL_STACK_OWN		10

/* One stack that has allocated, or one caller that has freed. */
struct kpool_site {
	struct hlist_node node;
	struct kpool_tracker *tracker;
	atomic_long_t objects, bytes;	/* that are live */
	atomic_long_t calls;		/* allocations ever */
	unsigned int named_at;		/* the count of module loads when @names was last right */
	const char *kind;		/* the name of what a watched module allocates there */
	unsigned int listed_in;		/* the sweep that has listed it, as @listed; see sweep.c */
	struct kpool_listed_stack *listed;
	u32 id;				/* a hash of @names, so the same after a reload; never 0 */
	u32 stack_id;			/* the same, up to its outermost frame in a module */
	unsigned int nr_frames;
	unsigned long frames[KPOOL_STACK_DEPTH];
	/*
	 * Strings, one after another: the caller's function, then each frame with
	 * its offset. They outlast the code, which may be an __init function or be
	 * unloaded.
	 */
	char names[];
};

/* The figures of one site, or the sum of one function's sites. */
struct kpool_caller {
	const struct kpool_site *site;
	const char *name;
	unsigned long objects, bytes, calls;
};

enum kpool_listing { KPOOL_LIST_BYTES, KPOOL_LIST_CALLS, KPOOL_LIST_STACK };

int kpool_sites_init(void);
void kpool_sites_exit(void);
struct kpool_site *kpool_site_get(struct kpool_tracker *tracker, const unsigned long *frames,
				  unsigned int nr, gfp_t gfp);
size_t kpool_site_print(char *to, size_t size, const struct kpool_site *site, char between);
struct kpool_caller *kpool_callers(struct kpool_tracker *tracker, enum kpool_listing by,
				   size_t *count);

/* From one of a site's names to the next. */
static inline const char *kpool_next_name(const char *name)
{
	return name + strlen(name) + 1;
}

/*
 * The site of the present stack, which has @caller after at most @own frames of kpool's.
 * With @skip, @caller is in a stub, and the site begins at the next frame. Each frame
 * costs about a thousand instructions, so this is inline.
 */
static __always_inline struct kpool_site *kpool_site_beyond(struct kpool_tracker *tracker,
							    unsigned long caller, unsigned int own,
							    bool skip, gfp_t gfp)
{
	unsigned long frames[KPOOL_STACK_OWN + 1 + KPOOL_STACK_DEPTH];
	unsigned int i, nr = kpool_stack_save(frames, own + skip + KPOOL_STACK_DEPTH);

	for (i = skip; i < nr; i++)
		if (frames[i - skip] == caller)
			return kpool_site_get(tracker, frames + i, nr - i, gfp);
	return kpool_site_get(tracker, &caller, 1, gfp);
}

#define kpool_site_here(tracker, caller, own, gfp) \
	kpool_site_beyond(tracker, caller, own, false, gfp)

#endif /* KPOOL_CHECK_SITE_H */
