/* SPDX-License-Identifier: GPL-2.0-only */
/* Pools' names. The caller serialises claiming and releasing them. */
#ifndef KPOOL_NAME_H
#define KPOOL_NAME_H

#include "types.h"

bool kpool_name_valid(const char *name);
void kpool_name_claim(struct kpool *pool, const char *name);
void kpool_name_release(struct kpool *pool);
bool kpool_name_debugged(const char *name);

#endif /* KPOOL_NAME_H */
