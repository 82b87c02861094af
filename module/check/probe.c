// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing other code free an object that kpool has a record of, through the slab
 * allocator's tracepoints. They are on only while a tracker exists.
 *
 * A probe may run with preemption off, and inside any kfree(). So nothing that
 * it calls allocates, frees, or takes a lock that sleeps on PREEMPT_RT.
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "check/probe.h"
#include "check/record.h"

static DEFINE_MUTEX(users_lock);
static unsigned int users;	/* trackers; @users_lock */

static noinline void take(const void *p, unsigned long freed_by)
{
	struct kpool_record *record;

	/* The record may be all that keeps its tracker alive. */
	rcu_read_lock();
	record = kpool_record_take(p);
	if (record)
		kpool_record_lost(record, freed_by);
	rcu_read_unlock();
}

static __always_inline void look_for(const void *p, unsigned long freed_by)
{
	if (unlikely(kpool_record_may_exist(p)))
		take(p, freed_by);
}

/* The object that a watched module is giving to kmem_cache_free() on this CPU. */
static DEFINE_PER_CPU(const void *, own_free);

/*
 * An older kernel traces this free after it is done, when the address may be a
 * new object's. So the probe is told to pass over it, unless a free may sleep.
 */
void kpool_kmem_cache_free_unseen(struct kmem_cache *cache, void *p)
{
	const void *interrupted;

	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		kmem_cache_free(cache, p);
		return;
	}
	preempt_disable();
	interrupted = this_cpu_xchg(own_free, p);
	kmem_cache_free(cache, p);
	this_cpu_write(own_free, interrupted);
	preempt_enable();
}

static void probe_kfree(void *unused, unsigned long caller, const void *p)
{
	look_for(p, caller);
}

static void probe_kmem_cache_free(void *unused, unsigned long caller, KPOOL_TRACE_CACHE_FREE)
{
	if (p != this_cpu_read(own_free))
		look_for(p, caller);
}

static void probe_kmalloc(void *unused, unsigned long caller, const void *p, KPOOL_TRACE_KMALLOC)
{
	look_for(p, 0);
}

static void probe_kmem_cache_alloc(void *unused, unsigned long caller, const void *p,
				   KPOOL_TRACE_CACHE_ALLOC)
{
	look_for(p, 0);
}

static int start(void)
{
	int err = kpool_records_init();

	if (err || !IS_ENABLED(CONFIG_TRACEPOINTS))
		return err;

	err = register_trace_kfree(probe_kfree, NULL);
	if (err)
		return err;
	err = register_trace_kmem_cache_free(probe_kmem_cache_free, NULL);
	if (err)
		goto kfree;
	err = register_trace_kmalloc(probe_kmalloc, NULL);
	if (err)
		goto kmem_cache_free;
	err = register_trace_kmem_cache_alloc(probe_kmem_cache_alloc, NULL);
	if (err)
		goto kmalloc;
	return 0;

kmalloc:
	unregister_trace_kmalloc(probe_kmalloc, NULL);
kmem_cache_free:
	unregister_trace_kmem_cache_free(probe_kmem_cache_free, NULL);
kfree:
	unregister_trace_kfree(probe_kfree, NULL);
	return err;
}

int kpool_probes_get(void)
{
	int err;

	guard(mutex)(&users_lock);
	err = users ? 0 : start();
	users += !err;
	return err;
}

/* After the last, probes may go on running for a moment, and find an empty table. */
void kpool_probes_put(void)
{
	guard(mutex)(&users_lock);
	if (--users)
		return;
	unregister_trace_kmem_cache_alloc(probe_kmem_cache_alloc, NULL);
	unregister_trace_kmalloc(probe_kmalloc, NULL);
	unregister_trace_kmem_cache_free(probe_kmem_cache_free, NULL);
	unregister_trace_kfree(probe_kfree, NULL);
}
