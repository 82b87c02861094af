// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing other code free an object that kpool has a record of, through the kernel's
 * tracepoints. They are on only while a tracker exists, or a sweep runs.
 *
 * A probe may run with preemption off, and inside any kfree(). So nothing that
 * it calls allocates, frees, or takes a lock that sleeps on PREEMPT_RT.
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "check/finding.h"
#include "check/probe.h"

static DEFINE_MUTEX(users_lock);
static unsigned int users;	/* trackers, and the sweep; @users_lock */

/* An NMI may have interrupted whoever holds the record's lock. */
static __always_inline void look_for(const void *p, unsigned long freed_by)
{
	if (unlikely(kpool_record_may_exist(p)) && !in_nmi())
		kpool_record_lose(p, freed_by);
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

static void probe_page_free(void *unused, struct page *page, unsigned int order)
{
	look_for(page, _RET_IP_);
}

static void probe_percpu_free(void *unused, void *base, int offset, void __percpu *p)
{
	look_for(kpool_percpu_key(p), _RET_IP_);
}

/* An skb has been freed, or is the network stack's from now on. */
static void probe_skb(void *unused, const void *skb)
{
	look_for(skb, _RET_IP_);
}

/* Not all of these tracepoints are exported, so each is found by name. A kernel may lack some. */
static struct {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} probes[] = {
	{ "kfree", probe_kfree },
	{ "kmem_cache_free", probe_kmem_cache_free },
	{ "kmalloc", probe_kmalloc },
	{ "kmem_cache_alloc", probe_kmem_cache_alloc },
	{ "mm_page_free", probe_page_free },
	{ "percpu_free_percpu", probe_percpu_free },
	{ "kfree_skb", probe_skb },
	{ "consume_skb", probe_skb },
	{ "net_dev_queue", probe_skb },
	{ "netif_rx", probe_skb },
	{ "netif_receive_skb", probe_skb },
	{ "napi_gro_receive_entry", probe_skb },
};

#ifdef CONFIG_TRACEPOINTS
static void attach(struct tracepoint *tracepoint, void *data)
{
	int *err = data;
	unsigned int i;

	/* CFI needs the types to agree. */
	check_trace_callback_type_kfree(probe_kfree);
	check_trace_callback_type_kmem_cache_free(probe_kmem_cache_free);
	check_trace_callback_type_kmalloc(probe_kmalloc);
	check_trace_callback_type_kmem_cache_alloc(probe_kmem_cache_alloc);
	check_trace_callback_type_mm_page_free(probe_page_free);

	for (i = 0; !*err && i < ARRAY_SIZE(probes); i++) {
		if (strcmp(probes[i].name, tracepoint->name) ||
		    (probes[i].probe == probe_skb && !KPOOL_SKBS_ARE_TRACED))
			continue;
		*err = tracepoint_probe_register(tracepoint, probes[i].probe, NULL);
		if (!*err)
			probes[i].tracepoint = tracepoint;
	}
}
#else
#define for_each_kernel_tracepoint(...)
#endif

/* Probes may go on running for a moment, and find an empty table. */
static void stop(void)
{
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_TRACEPOINTS) && i < ARRAY_SIZE(probes); i++) {
		if (probes[i].tracepoint)
			tracepoint_probe_unregister(probes[i].tracepoint, probes[i].probe, NULL);
		probes[i].tracepoint = NULL;
	}
}

static int start(void)
{
	int err = kpool_records_init() ?: kpool_findings_start();

	for_each_kernel_tracepoint(attach, &err);
	if (err)
		stop();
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

void kpool_probes_put(void)
{
	guard(mutex)(&users_lock);
	if (!--users)
		stop();
}
