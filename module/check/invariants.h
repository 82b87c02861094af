/* SPDX-License-Identifier: GPL-2.0-only */
/* The invariant checker, which only a build with KPOOL_CHECK=1 has. */
#ifndef KPOOL_CHECK_INVARIANTS_H
#define KPOOL_CHECK_INVARIANTS_H

struct kpool;

/*
 * Returns how many invariants of @pool are broken, and logs each. May sleep.
 * Nothing may allocate from or free to @pool meanwhile; anything else may go on.
 */
int kpool_check(struct kpool *pool);

#endif /* KPOOL_CHECK_INVARIANTS_H */
