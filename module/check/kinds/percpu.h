/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Per-CPU memory. Its size is that of one CPU's copy.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_PERCPU_H
#define KPOOL_CHECK_KINDS_PERCPU_H

#include <linux/percpu.h>

#include "check/kind.h"

static void *percpu_memory(void *p, int cpu)
{
	return per_cpu_ptr((char __percpu __force *)(unsigned long)p, cpu);
}

static void percpu_free(const struct kpool_watched *watched)
{
	free_percpu((void __percpu __force *)(unsigned long)watched->record.object);
}

static const struct kpool_kind percpu_kind = {
	.name = "percpu",
	.freed_by = KPOOL_BY_PERCPU,
	.memory = percpu_memory,
	.free = percpu_free,
	.per_cpu = true,
};

/* Linux 5.10 takes any request with less than GFP_KERNEL from the small reserve for atomic ones. */
#define WATCH_PERCPU(type, call, size) {				\
	REQUEST(&percpu_kind, size, gfp);				\
	type result;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	if (request.watched && size <= PCPU_MIN_UNIT_SIZE - KPOOL_PAD)	\
		size += KPOOL_PAD;					\
	result = call;							\
	kpool_watch_end(&request, kpool_percpu_key(result), (struct kpool_shape){ \
		.room = size, .scarce = (gfp & GFP_KERNEL) != GFP_KERNEL \
	});								\
	return result;							\
}

#define percpu_freed(p)		kpool_watch_free(kpool_percpu_key(p), FREE_CALL(PERCPU))

#endif /* KPOOL_CHECK_KINDS_PERCPU_H */
