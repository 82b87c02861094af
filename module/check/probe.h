/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeing other code free an object that a tracker has a record of. */
#ifndef KPOOL_CHECK_PROBE_H
#define KPOOL_CHECK_PROBE_H

#include "types.h"

int kpool_probes_get(void);
void kpool_probes_put(void);
void kpool_kmem_cache_free_unseen(struct kmem_cache *cache, void *p);

#endif /* KPOOL_CHECK_PROBE_H */
