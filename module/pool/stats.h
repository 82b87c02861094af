/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting what a pool holds. These may sleep. */
#ifndef KPOOL_CENSUS_H
#define KPOOL_CENSUS_H

#include "types.h"

struct kpool_class_census {
	unsigned long blocks;
	unsigned long live;
	unsigned long free;
	unsigned long cached;	/* the part of @free that is on per-CPU lists */
};

void kpool_census_class(struct kpool *pool, unsigned int class, struct kpool_class_census *census);

#endif /* KPOOL_CENSUS_H */
