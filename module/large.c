// SPDX-License-Identifier: GPL-2.0-only
/* Level one: one object, one block. */
#include "large.h"

void *kpool_large_alloc(struct kpool *pool, struct kpool_request *req)
{
	struct kpool_label label = { .owner = pool, .tag = KPOOL_TAG_OBJECT };
	void *object = kpool_block_alloc(pool, req, req->size, &label);

	if (!object)
		return NULL;

	kpool_large_sized(pool, req->size);
	kpool_count(pool, KPOOL_LARGE_OBJECTS, 1);
	kpool_count(pool, KPOOL_LARGE_BYTES, label.capacity);
	kpool_expose(object, req->size, label.capacity);
	return object;
}

void kpool_large_free(void *object, const struct kpool_label *label)
{
	struct kpool *pool = label->owner;

	kpool_count(pool, KPOOL_LARGE_OBJECTS, -1);
	kpool_count(pool, KPOOL_LARGE_BYTES, -(long)label->capacity);
	kpool_block_free(pool, object, label);
}
