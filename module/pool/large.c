// SPDX-License-Identifier: GPL-2.0-only
/* Level one: one object, one block. */
#include "pool/large.h"
#include "block/raw.h"

static __always_inline void *allocate(struct kpool *pool, struct kpool_request *req)
{
	struct kpool_label label = { .owner = pool, .tag = KPOOL_TAG_OBJECT };
	void *object = kpool_plain_alloc(pool, req, req->size, &label);

	if (unlikely(!object))
		return NULL;

	kpool_count(pool, KPOOL_LARGE_OBJECTS, 1);
	kpool_count(pool, KPOOL_LARGE_BYTES, label.capacity);
	kpool_expose(object, req->size, label.capacity);
	return object;
}

void *kpool_large_alloc(struct kpool *pool, struct kpool_request *req)
{
	void *object = allocate(pool, req);

	if (object)
		kpool_large_sized(pool, req->size);
	return object;
}

/* A first attempt at a size above max_small, with the request in registers. */
void *kpool_large_try(struct kpool *pool, size_t size, gfp_t gfp)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, 0);

	return allocate(pool, &req);
}

/* Returns false if @object is not level one's. */
bool kpool_large_free(void *object)
{
	struct kpool_label label;
	struct kpool *pool;

	if (!kpool_plain_read(object, &label) || !kpool_is_large(&label))
		return false;

	pool = label.owner;
	kpool_count(pool, KPOOL_LARGE_OBJECTS, -1);
	kpool_count(pool, KPOOL_LARGE_BYTES, -(long)label.capacity);
	kpool_plain_free(pool, object, &label);
	return true;
}
