/* SPDX-License-Identifier: GPL-2.0-only */
/* The hooks by which a test sees what a kpool.ko built with KPOOL_CHECK=1 asks of the kernel. */
#ifndef STRESS_TAP_H
#define STRESS_TAP_H

#include <linux/types.h>

/**
 * struct kpool_tap - the hooks, each called in its caller's context and under rcu_read_lock()
 * @refuses_runs: whether to fail a request for several contiguous pages, as if there were none
 * @exhausted: vmalloc has failed, so the machine is out of memory
 * @taken: the kernel has granted @count pieces of @bytes each, which are freed one by one. @key is
 *	the address of the memory, or of the first of @count consecutive &struct page.
 * @returning: the piece at @key is about to be freed
 * @returned: the kernel has it back. @receipt is what @returning gave, unless that was 0.
 */
struct kpool_tap {
	bool (*refuses_runs)(void);
	void (*exhausted)(void);
	void (*taken)(const void *key, size_t bytes, unsigned int count);
	unsigned long (*returning)(const void *key);
	void (*returned)(unsigned long receipt);
};

void kpool_tap_set(const struct kpool_tap *tap);

#endif /* STRESS_TAP_H */
