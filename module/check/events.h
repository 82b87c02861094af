/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints of a tracker's objects. */
#undef TRACE_SYSTEM
#ifdef __KPOOL_EMBED
#define TRACE_SYSTEM __KPOOL_TRACE_SYSTEM
#else
#define TRACE_SYSTEM kpool
#endif

#if !defined(KPOOL_CHECK_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define KPOOL_CHECK_EVENTS_H

#include <linux/tracepoint.h>

#include "types.h"

DECLARE_EVENT_CLASS(kpool_object,
	TP_PROTO(const struct kpool_account *account, const void *object, size_t size,
		 unsigned long caller),
	TP_ARGS(account, object, size, caller),
	TP_STRUCT__entry(
		__array(char, pool, KPOOL_NAME_SIZE)
		__field(const void *, object)
		__field(size_t, size)
		__field(unsigned long, caller)
	),
	TP_fast_assign(
		memcpy(__entry->pool, account->name, KPOOL_NAME_SIZE);
		__entry->object = object;
		__entry->size = size;
		__entry->caller = caller;
	),
	TP_printk("pool=%s object=%p size=%zu caller=%pS", __entry->pool, __entry->object,
		  __entry->size, (void *)__entry->caller)
);

DEFINE_EVENT(kpool_object, kpool_object_alloc,
	TP_PROTO(const struct kpool_account *account, const void *object, size_t size,
		 unsigned long caller),
	TP_ARGS(account, object, size, caller)
);

DEFINE_EVENT(kpool_object, kpool_object_free,
	TP_PROTO(const struct kpool_account *account, const void *object, size_t size,
		 unsigned long caller),
	TP_ARGS(account, object, size, caller)
);

#endif /* KPOOL_CHECK_EVENTS_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH check
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE events
#include <trace/define_trace.h>
