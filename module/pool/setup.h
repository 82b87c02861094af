/* SPDX-License-Identifier: GPL-2.0-only */
/* A pool's own structures. */
#ifndef KPOOL_SETUP_H
#define KPOOL_SETUP_H

#include "types.h"

int kpool_setup(struct kpool *pool, const struct kpool_options *options);
void kpool_teardown(struct kpool *pool);

#endif /* KPOOL_SETUP_H */
