/* SPDX-License-Identifier: GPL-2.0-only */
/* Names of accounts and caches: which are valid, and which are taken. */
#ifndef KPOOL_CORE_NAME_H
#define KPOOL_CORE_NAME_H

#include "types.h"

const char *kpool_name_fault(const char *name);
int kpool_name_claim(char *unique, const char *name, const void *scope);
void kpool_name_release(const char *unique, const void *scope);

/* How much of @name to look at, or to print. It may be NULL, or far too long. */
static inline int kpool_name_length(const char *name)
{
	return name ? strnlen(name, KPOOL_NAME_MAX + 1) : 0;
}

#endif /* KPOOL_CORE_NAME_H */
