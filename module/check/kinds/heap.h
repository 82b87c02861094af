/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kmalloc, vmalloc and kvmalloc, and the copies that are made with them.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_HEAP_H
#define KPOOL_CHECK_KINDS_HEAP_H

#include <linux/vmalloc.h>

#include "check/kind.h"

static void heap_free(const struct kpool_watched *watched)
{
	kvfree(watched->record.object);
}

/* No probe sees vfree(), but the address then has no page, or another. */
static bool heap_is_owned(const struct kpool_watched *watched)
{
	const void *p = watched->record.object;

	return !is_vmalloc_addr(p) || vmalloc_to_page(p) == watched->shape.owner;
}

#define HEAP_KIND(kind, ways)			\
static const struct kpool_kind kind##_kind = {	\
	.name = #kind,				\
	.freed_by = ways,			\
	.memory = kpool_plain_memory,		\
	.free = heap_free,			\
	.is_owned = heap_is_owned,		\
	.remembered = true,			\
}

HEAP_KIND(kmalloc, KPOOL_BY_KVFREE | KPOOL_BY_KFREE);
HEAP_KIND(vmalloc, KPOOL_BY_KVFREE | KPOOL_BY_VFREE);
HEAP_KIND(kvmalloc, KPOOL_BY_KVFREE);

/*
 * Move @p into a larger object, if there is memory for one. A power of two is aligned
 * as well as any smaller size, and lets a pointer into the object be traced to its start.
 */
static const void *with_red_zone(const void *p, const struct kpool_call *request, size_t *room)
{
	gfp_t flags = (request->gfp & ~__GFP_NOFAIL) | __GFP_NOWARN | __GFP_NORETRY;
	size_t padded = roundup_pow_of_two(request->size + KPOOL_PAD);
	void *larger = kpool_kmalloc_for_caller(padded, flags, page_to_nid(virt_to_page(p)));

	if (!larger)
		return p;
	memcpy(larger, p, request->size);
	kfree_sensitive(p);
	*room = padded;
	return larger;
}

/* @request has given @p, which may be NULL or an error. Returns what the module is to get. */
static void *heap_end(struct kpool_call *request, const void *p)
{
	struct kpool_shape shape = { .room = request->size };

	if (IS_ERR(p)) {
		kpool_watch_end(request, PTR_ERR(p) == -ENOMEM ? NULL : ZERO_SIZE_PTR, shape);
		return (void *)p;
	}
	if (is_vmalloc_addr(p)) {
		shape.owner = vmalloc_to_page(p);
		/* KASAN itself guards the rest of the last page. */
		if (!IS_ENABLED(CONFIG_KASAN))
			shape.room = PAGE_ALIGN(request->size);
	} else if (p && request->watched) {
		p = with_red_zone(p, request, &shape.room);
	}
	kpool_watch_end(request, p, shape);
	return (void *)p;
}

#define HEAP(kind, call, size, failure) {				\
	REQUEST(&kind##_kind, size, gfp);				\
									\
	return kpool_watch_begin(&request) ? heap_end(&request, call) : failure; \
}

#define WATCH_ALLOC(type, call, size)	HEAP(kmalloc, call, size, NULL)
#define WATCH_KMALLOC			WATCH_ALLOC
#define WATCH_KMALLOC_IN		WATCH_ALLOC
#define WATCH_KVMALLOC(type, call, size) HEAP(kvmalloc, call, size, NULL)
#define WATCH_VMALLOC(type, call, size)	HEAP(vmalloc, call, size, NULL)
#define WATCH_USER(type, call, size)	HEAP(kmalloc, call, size, ERR_PTR(-ENOMEM))
#define WATCH_KV_USER(type, call, size)	HEAP(kvmalloc, call, size, ERR_PTR(-ENOMEM))

/* A process may write to all of its pages, even after the free. */
#define WATCH_VMALLOC_USER(type, call, size) {				\
	REQUEST(&vmalloc_kind, size, gfp);				\
	void *p;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	p = call;							\
	kpool_watch_end(&request, p, (struct kpool_shape){		\
		.room = size, .owner = p ? vmalloc_to_page(p) : NULL, .keeps_contents = true \
	});								\
	return p;							\
}

static __printf(1, 0) size_t format_size(const char *format, va_list args)
{
	va_list copy;
	size_t length;

	va_copy(copy, args);
	length = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	return length + 1;
}

#define WATCH_FORMAT(type, call, with_args) {				\
	REQUEST(&kmalloc_kind, 0, gfp);					\
	va_list args;							\
	type result;							\
									\
	va_start(args, text);						\
	request.size = format_size(text, args);				\
	result = kpool_watch_begin(&request) ? heap_end(&request, with_args) : NULL; \
	va_end(args);							\
	return result;							\
}

/* The kernel hands back its own constant strings, and those get no record. */
static bool is_a_copy(const char *s)
{
	struct page *page = !IS_ERR_OR_NULL(s) && virt_addr_valid(s) ? virt_to_head_page(s) : NULL;

	return page && (PageSlab(page) || PageCompound(page));
}

/* Only the result shows what has been allocated, so this kind is undone if it is to fail. */
#define WATCH_STRING(type, call, failure) {				\
	type result = call;						\
	REQUEST(&kmalloc_kind, is_a_copy(result) ? strlen(result) + 1 : 0, gfp); \
									\
	if (kpool_watch_begin(&request))				\
		return heap_end(&request, result);			\
	kfree(result);							\
	return failure;							\
}

#ifdef __KPOOL_KERNEL_kfree_nolock
static void nolock_free(const struct kpool_watched *watched)
{
	kfree_nolock(watched->record.object);
}

static const struct kpool_kind nolock_kind = {
	.name = "kmalloc",
	.freed_by = KPOOL_BY_KVFREE | KPOOL_BY_KFREE,
	.memory = kpool_plain_memory,
	.free = nolock_free,
};

#define WATCH_NOLOCK(type, call, size) {				\
	REQUEST(&nolock_kind, size, gfp);				\
	void *p;							\
									\
	if (!kpool_watch_may_lock())					\
		kpool_watch_miss(_RET_IP_);				\
	else if (!kpool_watch_begin(&request))				\
		return NULL;						\
	p = call;							\
	kpool_watch_end(&request, p, (struct kpool_shape){ .room = size }); \
	return p;							\
}
#endif

/* A realloc. The kernel's own would copy the red zone, or grow into it. */
struct heap_move {
	const void *p;
	struct kpool_watched old;	/* a copy of the record of @p; or all zero, with none */
};

/* False if @move must fail, after a report. */
static bool move_check(struct heap_move *move, struct kpool_call *request,
		       const struct kpool_free *free)
{
	if (kpool_watch_check(move->p, free, &move->old) == -EINVAL)
		return false;
	/* What a size of 0 does is left to the kernel. */
	if (!request->size && move->old.record.size) {
		kpool_watch_forget(move->p, free->caller);
		move->old.record.size = 0;
	}
	request->old_size = move->old.record.size;
	/* Other code's krealloc() may have grown it in place, and then those bytes are kept too. */
	if (request->old_size && kpool_red_zone_damage(&move->old, (void *)move->p)) {
		kpool_unpoison(move->p, move->old.shape.room);
		request->old_size = move->old.shape.room;
	}
	/* The kernel shrinks an object in place, so that cannot fail. */
	if (request->size <= request->old_size)
		request->gfp |= __GFP_NOFAIL;
	return true;
}

static bool move_in_place(struct heap_move *move, struct kpool_call *request)
{
	size_t size = request->size, old_size = request->old_size;

	if (!old_size || (size > old_size && size_add(size, KPOOL_PAD) > move->old.shape.room))
		return false;
	kpool_watch_forget(move->p, request->caller);
	if (size > old_size && want_init_on_alloc(request->gfp))
		memset((void *)move->p + old_size, 0, size - old_size);
	kpool_watch_end(request, move->p, move->old.shape);
	return true;
}

static void *move_end(struct heap_move *move, struct kpool_call *request,
		      const struct kpool_free *free, void *new)
{
	new = heap_end(request, new);
	if (new && request->old_size) {
		memcpy(new, move->p, request->old_size);
		if (kpool_watch_free(move->p, free))
			kvfree(move->p);
	}
	return new;
}

#define REALLOC(kind, way, call) {					\
	const struct kpool_free *free = FREE_CALL(way);			\
	REQUEST(&kind##_kind, size, gfp);				\
	struct heap_move move = { p };					\
									\
	if (!move_check(&move, &request, free) || !kpool_watch_begin(&request)) \
		return NULL;						\
	if (move_in_place(&move, &request))				\
		return (void *)p;					\
	if (request.old_size)						\
		p = NULL;						\
	return move_end(&move, &request, free, call);			\
}

#define WATCH_REALLOC(type, call, size)		REALLOC(kmalloc, KFREE, call)
#define WATCH_VREALLOC(type, call, size)	REALLOC(vmalloc, VFREE, call)
#define WATCH_KVREALLOC(type, call, size)	REALLOC(kvmalloc, KVFREE, call)
/* An older kernel's kvrealloc() is told how much to copy. */
#define WATCH_KVREALLOC_OLD(type, call, size) \
	REALLOC(kvmalloc, KVFREE, (old_size = p ? old_size : 0, call))

#define freed(way, p)		kpool_watch_free(p, FREE_CALL(way))
#define freed_by_rcu(p)		kpool_watch_free(p, FREE_CALL(KVFREE, .rcu = true))
#define freed_nolock(p, by_rcu) \
	kpool_watch_free_nolock(p, FREE_CALL(KFREE, .rcu = by_rcu, .nolock = true))

/* The module may use all that ksize() says, so that must leave the red zone out. */
static inline size_t usable_size(const void *p)
{
	struct kpool_watched watched;

	if (kpool_watch_peek(p, &watched) && (watched.shape.kind->freed_by & KPOOL_BY_ADDRESS) &&
	    watched.shape.room > watched.record.size)
		return watched.record.size;
	return ksize(p);
}

/* A module that asks may go on to pick between kfree() and vfree(), as kvfree() does. */
static inline bool asked_if_vmalloc(const void *p)
{
	bool answer = is_vmalloc_addr(p);

	kpool_watch_retype(p, &kvmalloc_kind, answer ? &vmalloc_kind : &kmalloc_kind);
	return answer;
}

#endif /* KPOOL_CHECK_KINDS_HEAP_H */
