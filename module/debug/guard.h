/* SPDX-License-Identifier: GPL-2.0-only */
/* A debug pool's objects: red zones, poison and a quarantine. */
#ifndef KPOOL_GUARD_H
#define KPOOL_GUARD_H

#include "block/block.h"

/* The least that lies on each side of an object. */
#define KPOOL_RED_ZONE		16
/* What the record of each guarded object is charged. */
#define KPOOL_GUARD_BYTES	128

void *kpool_guard_alloc(struct kpool *pool, struct kpool_request *req, size_t room,
			struct kpool_label *label, void **block);
bool kpool_guard_free(const void *p, struct kpool *pool, size_t size, unsigned long caller);
int kpool_guard_find(const void *p, struct kpool **pool, size_t *size, unsigned long caller);
bool kpool_guard_resize(const void *p, size_t size, unsigned long caller);
void kpool_guard_rewind(void *block, unsigned long caller);
void kpool_guard_release(struct kpool *pool, size_t keep);

#endif /* KPOOL_GUARD_H */
