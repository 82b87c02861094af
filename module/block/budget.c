// SPDX-License-Identifier: GPL-2.0-only
/* Bytes held, the limit, counters and reports. */
#include "block/budget.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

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

void kpool_misuse(struct kpool *pool, const char *fmt, ...)
{
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	atomic_long_inc(&pool->errors);
	if (!___ratelimit(&pool->misuse_rate, KBUILD_MODNAME))
		return;

	va_start(args, fmt);
	vaf.va = &args;
	pr_err("kpool: %s: %pV\n", pool->name, &vaf);
	va_end(args);
	dump_stack();
}

/* Record that a request gets NULL. */
void kpool_count_failure(struct kpool *pool, const struct kpool_request *req, bool quiet)
{
	atomic_long_inc(&pool->failures);
	trace_kpool_failure(pool, req->size, req->caller_gfp, req->caller);
	if (!quiet && !(req->caller_gfp & __GFP_NOWARN))
		pr_warn_ratelimited("kpool: %s: no memory for %zu bytes (%pGg), asked by %pS\n",
				    pool->name, req->size, &req->caller_gfp, (void *)req->caller);
}
