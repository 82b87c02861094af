/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Slab caches, and their objects.
 *
 * A cache that a watched module creates is merged with no other, and has room for a
 * red zone after each object. Objects of other caches get no red zone and no quarantine,
 * since those caches may go at any time.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_CACHE_H
#define KPOOL_CHECK_KINDS_CACHE_H

#include "check/kind.h"
#include "check/probe.h"

/* In a cache's record, the room is the size that the module asked for. */
static const struct kpool_kind cache_kind = {
	.name = "cache",
	.freed_by = KPOOL_BY_CACHE_END,
	.remembered = true,
};

/* kfree() takes an object of any cache. */
static bool object_fits(const struct kpool_watched *watched, const struct kpool_free *call)
{
	return call->way != KPOOL_BY_CACHE || call->cache == watched->shape.owner;
}

static void object_free(const struct kpool_watched *watched)
{
	kpool_kmem_cache_free_unseen(watched->shape.owner, watched->record.object);
}

#define OBJECT_KIND								\
	.name = "object",							\
	.freed_by = KPOOL_BY_CACHE | KPOOL_BY_KFREE | KPOOL_BY_KVFREE,		\
	.fits = object_fits,							\
	.memory = kpool_plain_memory

static const struct kpool_kind object_kind = { OBJECT_KIND, .free = object_free };
static const struct kpool_kind foreign_object_kind = { OBJECT_KIND };

/* The red zone leaves objects as well aligned as their size did. */
static unsigned int padded_size(unsigned int size)
{
	if (!size || size > KMALLOC_MAX_SIZE / 2)
		return size;
	return size + clamp_t(unsigned int, size & -size, KPOOL_PAD, PAGE_SIZE);
}

#define WATCH_CACHE_CREATE(type, call, constructs) {			\
	REQUEST(&cache_kind, 0, slab_flags & SLAB_PANIC ? gfp | __GFP_NOFAIL : gfp); \
	struct kpool_shape shape = {					\
		.room = length,						\
		.keeps_contents = (constructs) || (slab_flags & SLAB_TYPESAFE_BY_RCU), \
		.scarce = !!(slab_flags & SLAB_CACHE_DMA),		\
		.billed = !!(slab_flags & SLAB_ACCOUNT),		\
	};								\
	type cache;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	if (request.watched) {						\
		length = padded_size(length);				\
		slab_flags |= KPOOL_SLAB_NO_MERGE;			\
	}								\
	cache = call;							\
	kpool_watch_end(&request, cache, shape);			\
	return cache;							\
}

static bool cache_end(struct kmem_cache *cache, const struct kpool_free *call)
{
	if (!kpool_watch_free(cache, call))
		return false;
	if (cache) {
		kpool_quarantine_flush(cache);
		synchronize_rcu();
	}
	return true;
}

#define cache_destroyed(cache)	cache_end(cache, FREE_CALL(CACHE_END))

/* Returns the size of an object of @cache, without its red zone. */
static size_t describe_object(struct kmem_cache *cache, struct kpool_shape *shape)
{
	struct kpool_watched created;

	*shape = (struct kpool_shape){ &foreign_object_kind, kmem_cache_size(cache), cache };
	if (!kpool_watch_peek(cache, &created) || created.shape.kind != &cache_kind)
		return shape->room;
	shape->kind = &object_kind;
	shape->keeps_contents = created.shape.keeps_contents;
	shape->scarce = created.shape.scarce;
	shape->billed = created.shape.billed;
	return created.shape.room;
}

#define object_size(cache)	describe_object(cache, &(struct kpool_shape){})

#define WATCH_OBJECT(type, call, cache) {				\
	struct kpool_shape shape;					\
	REQUEST(&object_kind, describe_object(cache, &shape), gfp);	\
	void *p;							\
									\
	if (!kpool_watch_begin(&request))				\
		return NULL;						\
	p = call;							\
	kpool_watch_end(&request, p, shape);				\
	return p;							\
}

/* Each object counts as a request. If one is to fail, the call is undone. */
#define WATCH_BULK(type, call, cache) {					\
	struct kpool_shape shape;					\
	size_t i, size = describe_object(cache, &shape);		\
	type result = call;						\
									\
	for (i = 0; i < (result ? n : !!n); i++) {			\
		REQUEST(&object_kind, size, gfp);			\
									\
		if (!kpool_watch_begin(&request))			\
			break;						\
		kpool_watch_end(&request, result ? objects[i] : NULL, shape); \
	}								\
	if (!result || i == n)						\
		return result;						\
	while (i--)							\
		kpool_watch_forget(objects[i], _RET_IP_);		\
	kmem_cache_free_bulk(cache, n, objects);			\
	return 0;							\
}

/* This calls kmem_cache_free() itself, and so returns false: the wrapper must not. */
static bool free_object(void *p, const struct kpool_free *call)
{
	if (kpool_watch_free(p, call))
		kpool_kmem_cache_free_unseen(call->cache, p);
	return false;
}

#define object_freed(from, p)	free_object(p, FREE_CALL(CACHE, .cache = from))

/* Drop from @objects what the kernel must not get. Its own bulk free overwrites the array too. */
static size_t free_objects(size_t n, void **objects, const struct kpool_free *call)
{
	size_t i;

	for (i = n; i--;)
		if (!kpool_watch_free(objects[i], call))
			objects[i] = objects[--n];
	return n;
}

#define objects_freed(from, n, objects) \
	(n = free_objects(n, objects, from ? FREE_CALL(CACHE, .cache = from) : FREE_CALL(KFREE)))

#endif /* KPOOL_CHECK_KINDS_CACHE_H */
