// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wrappers of a watched module's imports: a function for each row of install/imports.h
 * and install/failable.h. A row of the kind X gets the body WATCH_X. The bodies, and the
 * words of the rows' last column, are here or in the file of their kind of memory.
 *
 * Each wrapper has its original's licence. It calls the function that takes no
 * profiling tag, so allocation profiling keeps the one that the module has set.
 *
 * These macros define functions, which checkpatch takes for statements.
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON,MACRO_ARG_PRECEDENCE
 */
#include "block/sanitize.h"
#include "check/kinds/cache.h"
#include "check/kinds/heap.h"
#include "check/kinds/mempool.h"
#include "check/kinds/pages.h"
#include "check/kinds/percpu.h"
#include "check/kinds/skb.h"
#include "check/kinds/workqueue.h"

#include "install/prototypes.h"

#define REQUEST(kind, size, gfp)	struct kpool_call request = { kind, size, gfp, _RET_IP_ }

#define FREE_CALL(way, ...)		(&(struct kpool_free){			\
	KPOOL_BY_##way, &__func__[sizeof("__kpool_watch_") - 1], _RET_IP_, __VA_ARGS__ \
})

/* For an object whose bytes are not the checker's to touch. */
#define OPAQUE(kind, type, call, size) {				\
	REQUEST(kind, size, gfp);					\
	void *result;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	result = call;							\
	kpool_watch_end(&request, result, (struct kpool_shape){});	\
	return result;							\
}

/* The record goes first, or the probe on the kernel's free would report an escape. */
#define WATCH_FREE(type, call, may_pass) {				\
	if (may_pass)							\
		call;							\
}

#define WATCH_ASK(type, call, answer)	{ return answer; }

#define FAILS(flags, call, failure) {					\
	REQUEST(NULL, 0, flags);					\
									\
	return kpool_watch_begin(&request) ? call : failure;		\
}

#define WATCH_FAILS(type, call, failure)	FAILS(gfp, call, failure)
#define WATCH_FAILS_ATOMIC(type, call, failure)	FAILS(gfp & ~__GFP_DIRECT_RECLAIM, call, failure)
#define WATCH_FAILS_MEMPOOL(type, call, failure) FAILS(unless_waiting(gfp), call, failure)

#define WATCH_FAILS_NAMED(type, call, failure) {			\
	KPOOL_FORMAT_NAME(text);					\
	FAILS(gfp, call, failure)					\
}

#define WATCH_FAILS_FORMAT(type, call, with_args) {			\
	REQUEST(NULL, 0, gfp);						\
	va_list args;							\
	type result;							\
									\
	va_start(args, text);						\
	result = kpool_watch_begin(&request) ? with_args : NULL;	\
	va_end(args);							\
	return result;							\
}

#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what)	\
	KPOOL_WRAPPER(__kpool_watch_##symbol, symbol, type, params)		\
	WATCH_##kind(type, symbol params, what)					\
	EXPORT_SYMBOL##licence(__kpool_watch_##symbol);
#include "install/imports.h"
#include "install/failable.h"
