/* SPDX-License-Identifier: GPL-2.0-only */
/* What must hold when other parts of the kernel are given an object's pages. */
#ifndef KPOOL_TEST_PAGES_H
#define KPOOL_TEST_PAGES_H

#include "batch.h"

/* Call @check, which is one of those below, with a batch from each source of memory. */
void for_all_memory(struct kunit *test, struct heap *heap,
		    void (*check)(struct kunit *test, struct batch *batch));

/* Each of these frees @batch. */
void check_sendpage_ok(struct kunit *test, struct batch *batch);
/* Needs open_sockets(). */
void check_socket(struct kunit *test, struct batch *batch);
void check_scatterlist(struct kunit *test, struct batch *batch);
void check_bio(struct kunit *test, struct batch *batch);
void check_references(struct kunit *test, struct batch *batch);

#endif /* KPOOL_TEST_PAGES_H */
