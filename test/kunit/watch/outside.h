/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the module that is not watched: it plays the operator, and the rest of the kernel. */
#ifndef KPOOL_TEST_OUTSIDE_H
#define KPOOL_TEST_OUTSIDE_H

#include "../context.h"
#include "../fixture.h"

/* Cases call this first. It skips them if KUnit cannot map the user memory that files need. */
void need_files(struct kunit *test);

/* The text of one of this module's debugfs files, with one space between columns. */
const char *read_file(struct kunit *test, const char *name);
int write_file(struct kunit *test, const char *name, unsigned long number);

#define NR_FREERS	16

/* Functions named freer_0 and so on. Each calls kfree(). */
extern void (*const freers[NR_FREERS])(void *p);

void outside_cache_free(struct kmem_cache *cache, void *p);
/* No tracepoint shows this free. */
void outside_bulk_free(struct kmem_cache *cache, void *p);
void *outside_cache_alloc(struct kmem_cache *cache);
void *outside_realloc(void *p, size_t size);

#endif /* KPOOL_TEST_OUTSIDE_H */
