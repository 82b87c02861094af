/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pages and folios. A record is that of the first page, and lasts until a probe sees that
 * page freed, whoever drops its last reference. Without tracepoints they are only failed.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_PAGES_H
#define KPOOL_CHECK_KINDS_PAGES_H

#include "check/kind.h"

static bool pages_fit(const struct kpool_watched *watched, const struct kpool_free *call)
{
	return call->order == get_order(watched->record.size);
}

static void *pages_memory(void *page, int cpu)
{
	return PageHighMem(page) ? NULL : page_address(page);
}

static void pages_free(const struct kpool_watched *watched)
{
	__free_pages(watched->record.object, get_order(watched->record.size));
}

/* A page that is in a file, or in a process, is theirs. */
static bool pages_are_owned(const struct kpool_watched *watched)
{
	return !READ_ONCE(((struct page *)watched->record.object)->mapping);
}

#define PAGES_KIND								\
	.name = "pages",							\
	.freed_by = KPOOL_BY_PAGES,						\
	.is_owned = pages_are_owned,						\
	.handed_on = true

static const struct kpool_kind pages_kind = {
	PAGES_KIND, .fits = pages_fit, .memory = pages_memory, .free = pages_free
};

/* These may be freed a page at a time. */
static const struct kpool_kind split_pages_kind = { PAGES_KIND };

/* The kernel refuses an order that is too large to shift by. */
#define order_bytes(order)	((order) <= KPOOL_MAX_ORDER ? PAGE_SIZE << (order) : SIZE_MAX)

#define PAGES(kind, type, call, size, page) {				\
	REQUEST(IS_ENABLED(CONFIG_TRACEPOINTS) ? &kind##_kind : NULL, size, gfp); \
	type result;							\
									\
	if (!kpool_watch_begin(&request))				\
		return (type)0;						\
	result = call;							\
	kpool_watch_end(&request, result ? page : NULL, (struct kpool_shape){ .room = size }); \
	return result;							\
}

#define WATCH_PAGES(type, call, size)	PAGES(pages, type, call, size, result)
#define WATCH_PAGES_AT(type, call, size) \
	PAGES(pages, type, call, size, virt_to_page((void *)result))
#define WATCH_PAGES_EXACT(type, call, size) \
	PAGES(split_pages, type, call, size, virt_to_page(result))

/* If others hold the first page, it stays, but the rest of a run that is not compound is freed. */
static bool free_page_run(struct page *page, struct kpool_free *call)
{
	call->alias = pages_memory(page, 0);
	if (page_ref_count(page) <= 1)
		return kpool_watch_free(page, call);
	if (call->order && !PageHead(page))
		kpool_watch_retype(page, &pages_kind, &split_pages_kind);
	return true;
}

static bool free_page_address(void *p, struct kpool_free *call)
{
	if (!virt_addr_valid(p))
		return kpool_watch_free(p, call);
	return free_page_run(virt_to_page(p), call);
}

#define pages_freed(page, n)	free_page_run(page, FREE_CALL(PAGES, .order = n))
#define pages_freed_at(p, n)	free_page_address((void *)(p), FREE_CALL(PAGES, .order = n))
#define pages_split(page)	(kpool_watch_retype(page, &pages_kind, &split_pages_kind), true)

#endif /* KPOOL_CHECK_KINDS_PAGES_H */
