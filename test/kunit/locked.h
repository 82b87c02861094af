/* SPDX-License-Identifier: GPL-2.0-only */
/* What must hold when a call is made under the locks of the scheduler, timers or RCU. */
#ifndef KPOOL_TEST_LOCKED_H
#define KPOOL_TEST_LOCKED_H

#include "allocators.h"
#include "tracepoints.h"

/* These count what a call does with interrupts off, so a fault cannot hang them. */
void check_quiet_frees(struct kunit *test, struct heap *heap);
void check_quiet_allocations(struct kunit *test, struct heap *heap);
void check_raw_lock(struct kunit *test, struct heap *heap);
void check_brief_allocations(struct kunit *test, struct heap *heap);

/* Free in each way that @heap allows from a probe on @event. A fault here may hang the machine. */
void check_probe(struct kunit *test, struct heap *heap, enum event event);
/* Use @heap from a probe that its own frees set off. A fault here may hang the machine too. */
void check_probe_in_a_free(struct kunit *test, struct heap *heap);

#endif /* KPOOL_TEST_LOCKED_H */
