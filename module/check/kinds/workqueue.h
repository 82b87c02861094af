/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Workqueues.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_WORKQUEUE_H
#define KPOOL_CHECK_KINDS_WORKQUEUE_H

#include <linux/workqueue.h>

#include "check/kind.h"

static const struct kpool_kind workqueue_kind = {
	.name = "workqueue",
	.freed_by = KPOOL_BY_WORKQUEUE_END,
	.remembered = true,
};

#define WATCH_WORKQUEUE(type, call, size) {				\
	KPOOL_FORMAT_NAME(count);					\
	OPAQUE(&workqueue_kind, type, call, size)			\
}

#define workqueue_destroyed(queue)	kpool_watch_free(queue, FREE_CALL(WORKQUEUE_END))

#endif /* KPOOL_CHECK_KINDS_WORKQUEUE_H */
