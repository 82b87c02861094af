// SPDX-License-Identifier: GPL-2.0-only
/*
 * An allocation with __GFP_ACCOUNT and its free: "account" in an ordinary pool, and
 * "billed" in one with KPOOL_ACCOUNT. The cgroup is that of whoever loads the module.
 */
#include "bench.h"

#define BENCH_ACCOUNTED_SIZE	72

static __always_inline unsigned long account(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, BENCH_ACCOUNTED_SIZE, GFP_KERNEL_ACCOUNT, b->ops);
}

BENCH_INSTANCE(account, KPOOL)
BENCH_INSTANCE(account, KMALLOC)

static void time_in(struct bench *b, const char *workload, const char *cgroup, unsigned int flags)
{
	char name[32];
	const struct bench_case cases[] = {
		{ name, "KPOOL", account_KPOOL },
		{ name, "KMALLOC", account_KMALLOC },
		{}
	};

	snprintf(name, sizeof(name), "%s%s%s", workload, cgroup ? "_" : "", cgroup ?: "");
	bench_time_in_pool_with(b, cases, flags);
}

/* @cgroup, unless it is NULL, is added to the workloads' names. */
void bench_account(struct bench *b, const char *cgroup)
{
	time_in(b, "account", cgroup, 0);
	time_in(b, "billed", cgroup, KPOOL_ACCOUNT);
}
