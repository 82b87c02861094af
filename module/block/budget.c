// SPDX-License-Identifier: GPL-2.0-only
/* Bytes held, the limit, counters and reports. */
#include "block/budget.h"

/* What may be idle until the pools' timers fire, or an eighth of a smaller machine. */
#define KPOOL_IDLE_MAX		SZ_64M

size_t kpool_idle_max __read_mostly;
atomic_long_t kpool_idle_total __cacheline_aligned_in_smp;

void kpool_budget_init(void)
{
	kpool_idle_max = min(totalram_pages() / 8, KPOOL_IDLE_MAX / PAGE_SIZE) * PAGE_SIZE;
}

/*
 * Whether the machine seems able to spare @bytes, once the caller has freed
 * @freeable. It must have an eighth more, for page tables and for everyone else.
 */
bool kpool_machine_has(size_t bytes, size_t freeable)
{
	unsigned long pages = bytes >> PAGE_SHIFT;
	unsigned long anon = global_node_page_state(NR_ACTIVE_ANON) +
			     global_node_page_state(NR_INACTIVE_ANON);

	freeable += atomic_long_read(&kpool_idle_total);
	return pages + pages / 8 < si_mem_available() + (freeable >> PAGE_SHIFT) +
				   clamp_t(long, get_nr_swap_pages(), 0, anon);
}

/* What the lists of idle blocks on @cpu have counted themselves. */
static long on_idle_lists(const struct kpool_cpu *cpu, enum kpool_counter counter)
{
	unsigned int i;
	long sum = 0;

	for (i = 0; i < KPOOL_IDLE_SIZES; i++) {
		/* Its CPU changes the count without an atomic step. */
		long n = data_race(READ_ONCE(cpu->idle[i].nr_large));

		sum += counter == KPOOL_LARGE_BYTES ? n * (i + 1) * PAGE_SIZE : n;
	}
	return sum;
}

unsigned long kpool_counter(struct kpool *pool, enum kpool_counter counter)
{
	long sum = 0;
	int id;

	for_each_possible_cpu(id) {
		const struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		/* Each CPU changes its own count without a lock. */
		sum += data_race(READ_ONCE(cpu->counters[counter]));
		if (counter == KPOOL_LARGE_OBJECTS || counter == KPOOL_LARGE_BYTES)
			sum += on_idle_lists(cpu, counter);
	}

	/* The sum may have seen a free, and missed its allocation. */
	return max(sum, 0L);
}

/* A counter that only rises, and may wrap. */
static unsigned long running_total(struct kpool *pool, enum kpool_counter counter)
{
	unsigned long sum = 0;
	int id;

	for_each_possible_cpu(id) {
		/* Each CPU changes its own count without a lock. */
		sum += data_race(READ_ONCE(per_cpu_ptr(pool->cpus, id)->counters[counter]));
	}
	return sum;
}

/* One count that rose and fell could add up to 0 on its way, while objects still waited. */
size_t __kpool_rcu_bytes(struct kpool *pool)
{
	unsigned long freed = running_total(pool, KPOOL_RCU_FREED);

	/* Pairs with free_now() in pool/rcu.c: whatever counts as freed counts as given. */
	smp_rmb();
	return running_total(pool, KPOOL_RCU_GIVEN) - freed;
}

/* Record that a request gets NULL. */
void kpool_count_failure(struct kpool *pool, const struct kpool_request *req, bool quiet)
{
	kpool_account_fail(&pool->account, req->size, req->caller_gfp, req->caller);
	if (!quiet && !(req->caller_gfp & __GFP_NOWARN))
		pr_warn_ratelimited("%s: no memory for %zu bytes (%pGg), asked by %pS\n",
				    pool->account.name, req->size, &req->caller_gfp, (void *)req->caller);
}
