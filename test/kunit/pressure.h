/* SPDX-License-Identifier: GPL-2.0-only */
/* Making memory scarce, and seeing the OOM killer start without letting it kill. */
#ifndef KPOOL_TEST_PRESSURE_H
#define KPOOL_TEST_PRESSURE_H

#include "support.h"

/* The largest size for which the page allocator starts the OOM killer rather than fail. */
#define CHEAP_MAX	(PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER)

/*
 * Hold some memory back, until end_pressure(), which the suite's exit must call. If the
 * OOM killer starts, it gets all that is held here and kills nothing. The caller then
 * gets a SIGKILL, which does a kernel thread no harm but makes vmalloc give up.
 *
 * This may be called again, and skips the case on a machine of more than 2 GiB.
 */
void watch_oom_killer(struct kunit *test);

/* As watch_oom_killer(), and leave the kernel only some MiB, all in single pages. */
void fragment_memory(struct kunit *test);

struct oom_starts {
	unsigned int own;	/* in the caller's own requests */
	unsigned int all;
};

/* How often the OOM killer has started since the last call. */
struct oom_starts oom_starts(void);

void end_pressure(void);

#endif /* KPOOL_TEST_PRESSURE_H */
