// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pool never has more of the kernel's memory than its limit.
 *
 * The ledger sees kpool.ko's calls to the kernel's allocators, and trusts none
 * of kpool's figures. Memory goes on an account once the kernel has granted it,
 * and comes off once the kernel has it back, in whichever worker or RCU callback.
 * A pool's fixed cost is taken by kpool_create(), which is on no account, so the
 * bound is the bare limit.
 */
#include "stress.h"

#include <linux/hash.h>

#include "tap.h"

#define BUCKET_BITS	12
#define BUCKET_SIZE	8

struct bucket {
	const void *keys[BUCKET_SIZE];		/* claimed by cmpxchg() */
	unsigned long receipts[BUCKET_SIZE];	/* bytes * NR_ACCOUNTS + account */
};

static const size_t limits[NR_ACCOUNTS] = {
	[LIMITED_ACCOUNT] = LIMITED_MAX,
	[ROOMY_ACCOUNT] = ROOMY_LIMIT,
	[FULL_ACCOUNT] = FULL_LIMIT,
};

static struct bucket *buckets;
static atomic_long_t balances[NR_ACCOUNTS];
static atomic_long_t vmalloc_blocks;

void stress_ledger_post(enum stress_account account, long bytes)
{
	long balance = atomic_long_add_return(bytes, &balances[account]);

	expect_that(balance <= (long)limits[account],
		    "a pool limited to %zu bytes has %ld of the kernel's",
		    limits[account], balance);
}

static bool record(const void *key, unsigned long receipt)
{
	struct bucket *bucket = &buckets[hash_ptr(key, BUCKET_BITS)];
	unsigned int i;

	for (i = 0; i < BUCKET_SIZE; i++) {
		if (!READ_ONCE(bucket->keys[i]) && !cmpxchg(&bucket->keys[i], NULL, key)) {
			bucket->receipts[i] = receipt;
			return true;
		}
	}
	return false;
}

static void taken(const void *key, size_t bytes, unsigned int count)
{
	struct stress_call *call = stress_this_call();
	unsigned int i;
	long total = 0;

	if (!call || !call->account)
		return;
	/* A full bucket is very rare, and only leaves a piece uncounted. */
	for (i = 0; i < count; i++)
		if (record(key + i * sizeof(struct page), bytes * NR_ACCOUNTS + call->account))
			total += bytes;

	/*
	 * As in alloc_pages_exact(), the tail of a run goes straight back. It is
	 * less than half, so that half is posted when the call ends.
	 */
	if (count > 1) {
		call->unposted += count / 2 * bytes;
		total -= count / 2 * bytes;
	}
	stress_ledger_post(call->account, total);
	if (bytes > PAGE_SIZE && call->no_runs && is_vmalloc_addr(key))
		atomic_long_inc(&vmalloc_blocks);
}

static unsigned long returning(const void *key)
{
	struct bucket *bucket = &buckets[hash_ptr(key, BUCKET_BITS)];
	struct stress_call *call;
	unsigned long receipt;
	unsigned int i;

	for (i = 0; READ_ONCE(bucket->keys[i]) != key; i++)
		if (i == BUCKET_SIZE - 1)
			return 0;
	receipt = bucket->receipts[i];
	/* Pairs with the cmpxchg() in record(). */
	smp_store_release(&bucket->keys[i], NULL);

	call = stress_this_call();
	if (call)
		call->frees++;
	return receipt;
}

static void returned(unsigned long receipt)
{
	atomic_long_sub(receipt / NR_ACCOUNTS, &balances[receipt % NR_ACCOUNTS]);
}

static bool refuses_runs(void)
{
	struct stress_call *call = stress_this_call();

	return call && call->no_runs;
}

static void exhausted(void)
{
	struct stress_call *call = stress_this_call();

	if (call)
		call->exhausted = true;
}

long stress_ledger_balance(enum stress_account account)
{
	return atomic_long_read(&balances[account]);
}

/* How many blocks of vmalloc memory the ledger has followed. */
unsigned long stress_ledger_vmallocs(void)
{
	return atomic_long_read(&vmalloc_blocks);
}

int stress_ledger_open(void)
{
	static const struct kpool_tap tap = {
		.refuses_runs = refuses_runs,
		.exhausted = exhausted,
		.taken = taken,
		.returning = returning,
		.returned = returned,
	};

	buckets = kvcalloc(1 << BUCKET_BITS, sizeof(*buckets), GFP_KERNEL);
	if (!buckets)
		return -ENOMEM;
	kpool_tap_set(&tap);
	return 0;
}

/* The pools have been emptied and shrunk. */
void stress_ledger_close(void)
{
	enum stress_account account;

	kpool_tap_set(NULL);
	for (account = 0; account < NR_ACCOUNTS; account++)
		expect(!stress_ledger_balance(account));
	kvfree(buckets);
}
