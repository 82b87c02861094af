// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wrappers of a watched module's imports: a body for each kind of row in
 * install/imports.h. An allocation is made first, so that the kernel judges its
 * arguments, and is undone if watch.c then wants it to fail.
 *
 * Each wrapper has its original's licence. It calls the function that takes no
 * profiling tag, so allocation profiling keeps the one that the module has set.
 *
 * These macros define functions, which checkpatch takes for statements.
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON
 */
#include "check/probe.h"
#include "check/watch.h"

#include "install/wrapper.h"

static inline size_t string_size(const char *s)
{
	return IS_ERR_OR_NULL(s) ? 1 : strlen(s) + 1;
}

/* The kernel hands back its own constant strings, and those get no record. */
static inline size_t size_if_copied(const char *s)
{
	struct page *page = s && virt_addr_valid(s) ? virt_to_head_page(s) : NULL;

	return !s || (page && (PageSlab(page) || PageCompound(page))) ? string_size(s) : 0;
}

/* Return @result, unless the request is to fail; then @free it and return @failure. */
#define ADMIT(size, free, failure) do {					\
	if (kpool_watch_alloc(result, size, gfp, _RET_IP_))		\
		return result;						\
	free;								\
	return failure;							\
} while (0)

#define WATCH_ALLOC(type, call, size) {					\
	type result = call;						\
									\
	return kpool_watch_or_kvfree(result, size, gfp, _RET_IP_);	\
}

#define WATCH_KMALLOC		WATCH_ALLOC
#define WATCH_KMALLOC_IN	WATCH_ALLOC
#define WATCH_KVMALLOC		WATCH_ALLOC

#define WATCH_FORMAT(type, call, size) {				\
	va_list args;							\
	type result;							\
									\
	va_start(args, text);						\
	result = kvasprintf(gfp, text, args);				\
	va_end(args);							\
	ADMIT(size, kfree(result), NULL);				\
}

#define WATCH_USER(type, call, size) {					\
	type result = call;						\
									\
	if (result == ERR_PTR(-ENOMEM))					\
		kpool_watch_alloc(NULL, size, gfp, _RET_IP_);		\
	if (IS_ERR(result))						\
		return result;						\
	ADMIT(size, kvfree(result), ERR_PTR(-ENOMEM));			\
}

#define WATCH_CACHE(type, call, size) {					\
	type result = call;						\
									\
	ADMIT(size, kmem_cache_free(cache, result), NULL);		\
}

#define WATCH_NOLOCK(type, call, size) {				\
	type result = call;						\
									\
	if (!kpool_watch_may_lock()) {					\
		kpool_watch_miss(_RET_IP_);				\
		return result;						\
	}								\
	ADMIT(size, kfree_nolock(result), NULL);			\
}

/* Each object counts as a request, and if one is to fail, all do. */
#define WATCH_BULK(type, call, size) {					\
	type result = call;						\
	size_t i;							\
									\
	if (!result && n)						\
		kpool_watch_alloc(NULL, size, gfp, _RET_IP_);		\
	for (i = 0; result && i < n; i++)				\
		if (!kpool_watch_alloc(objects[i], size, gfp, _RET_IP_)) \
			break;						\
	if (!result || i == n)						\
		return result;						\
	while (i--)							\
		kpool_watch_free(objects[i], _RET_IP_, true);		\
	kmem_cache_free_bulk(cache, n, objects);			\
	return 0;							\
}

/* A move cannot be undone, so this kind is admitted first. */
#define WATCH_REALLOC(type, call, size) {				\
	struct kpool_move move;						\
									\
	if (!kpool_watch_move_begin(&move, p, size, gfp, _RET_IP_))	\
		return NULL;						\
	return kpool_watch_move_end(&move, call);			\
}

/* The record goes first, or the probe on the kernel's free would report an escape. */
#define WATCH_FREE(type, call, object) {				\
	if (kpool_watch_free(object, _RET_IP_, true))			\
		call;							\
}

#define WATCH_FREE_CACHE(type, call, object) {				\
	if (kpool_watch_free(object, _RET_IP_, true))			\
		kpool_kmem_cache_free_unseen(cache, object);		\
}

/* What must not be freed leaves the array, which the kernel too may overwrite. */
#define WATCH_FREE_BULK(type, call, object) {				\
	size_t i;							\
									\
	for (i = n; i--;)						\
		if (!kpool_watch_free(object, _RET_IP_, true))		\
			object = objects[--n];				\
	if (n)								\
		call;							\
}

/* kfree_rcu() may be called under a raw spinlock, where kfree() may not. */
#define WATCH_FREE_RCU(type, call, object) {				\
	if (kpool_watch_free(object, _RET_IP_, false))			\
		call;							\
}

#define WATCH_FREE_NOLOCK(type, call, object) {				\
	if (kpool_watch_free_nolock(object, _RET_IP_))			\
		call;							\
}

#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what)	\
	KPOOL_WRAPPER(__kpool_watch_##symbol, symbol, type, params)		\
	WATCH_##kind(type, symbol params, what)					\
	EXPORT_SYMBOL##licence(__kpool_watch_##symbol);
#include "install/imports.h"
