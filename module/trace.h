/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. None is on a fast path. */
#undef TRACE_SYSTEM
#ifdef __KPOOL_EMBED
#define TRACE_SYSTEM __KPOOL_TRACE_SYSTEM
#else
#define TRACE_SYSTEM kpool
#endif

#if !defined(KPOOL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KPOOL_TRACE_H

#include <linux/tracepoint.h>
#include <trace/events/mmflags.h>

#include "types.h"

DECLARE_EVENT_CLASS(kpool_block,
	TP_PROTO(const struct kpool *pool, const void *block, size_t bytes),
	TP_ARGS(pool, block, bytes),
	TP_STRUCT__entry(
		__array(char, pool, KPOOL_NAME_SIZE)
		__field(const void *, block)
		__field(size_t, bytes)
	),
	TP_fast_assign(
		memcpy(__entry->pool, pool->account.name, KPOOL_NAME_SIZE);
		__entry->block = block;
		__entry->bytes = bytes;
	),
	TP_printk("pool=%s block=%p bytes=%zu", __entry->pool, __entry->block, __entry->bytes)
);

DEFINE_EVENT(kpool_block, kpool_block_alloc,
	TP_PROTO(const struct kpool *pool, const void *block, size_t bytes),
	TP_ARGS(pool, block, bytes)
);

DEFINE_EVENT(kpool_block, kpool_block_free,
	TP_PROTO(const struct kpool *pool, const void *block, size_t bytes),
	TP_ARGS(pool, block, bytes)
);

TRACE_EVENT(kpool_oom_handler,
	TP_PROTO(const struct kpool *pool, size_t size, gfp_t gfp, bool retry),
	TP_ARGS(pool, size, gfp, retry),
	TP_STRUCT__entry(
		__array(char, pool, KPOOL_NAME_SIZE)
		__field(size_t, size)
		__field(unsigned long, gfp)
		__field(bool, retry)
	),
	TP_fast_assign(
		memcpy(__entry->pool, pool->account.name, KPOOL_NAME_SIZE);
		__entry->size = size;
		__entry->gfp = (__force unsigned long)gfp;
		__entry->retry = retry;
	),
	TP_printk("pool=%s size=%zu gfp=%s retry=%d", __entry->pool, __entry->size,
		  show_gfp_flags(__entry->gfp), __entry->retry)
);

TRACE_EVENT(kpool_failure,
	TP_PROTO(const struct kpool_account *account, size_t size, gfp_t gfp, unsigned long caller),
	TP_ARGS(account, size, gfp, caller),
	TP_STRUCT__entry(
		__array(char, pool, KPOOL_NAME_SIZE)
		__field(size_t, size)
		__field(unsigned long, gfp)
		__field(unsigned long, caller)
	),
	TP_fast_assign(
		memcpy(__entry->pool, account->name, KPOOL_NAME_SIZE);
		__entry->size = size;
		__entry->gfp = (__force unsigned long)gfp;
		__entry->caller = caller;
	),
	TP_printk("pool=%s size=%zu gfp=%s caller=%pS", __entry->pool, __entry->size,
		  show_gfp_flags(__entry->gfp), (void *)__entry->caller)
);

#endif /* KPOOL_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
