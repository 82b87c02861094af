/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the kernels that the benchmark runs on. */
#ifndef BENCH_COMPAT_H
#define BENCH_COMPAT_H

#include <linux/skbuff.h>	/* brings in struct page_frag_cache, wherever it lives */
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0)
static inline void page_frag_cache_drain(struct page_frag_cache *cache)
{
	if (cache->va)
		__page_frag_cache_drain(virt_to_head_page(cache->va), cache->pagecnt_bias);
}
#endif

#endif /* BENCH_COMPAT_H */
