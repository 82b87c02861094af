/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting, freeing and looking up raw blocks. Every large object comes here, so it is inline. */
#ifndef KPOOL_BLOCK_RAW_H
#define KPOOL_BLOCK_RAW_H

#include "block/block.h"
#include "trace.h"

/* Above this, a request that the kernel has yet to grant is kept out of other requests' peaks. */
#define KPOOL_BIG_BLOCK		SZ_128K

/* Beyond this, kmalloc() itself goes to the page allocator. */
#define KPOOL_KMALLOC_MAX	(2 * PAGE_SIZE)

static __always_inline size_t kpool_header_room(size_t align)
{
	return max(align, sizeof(struct kpool_header));
}

/* What to ask of kmalloc for a raw block, or 0 if pages suit it better. */
static __always_inline size_t kpool_kmalloc_bytes(size_t size, size_t align)
{
	size_t bytes = kpool_header_room(align) + size;

	if (bytes > KPOOL_KMALLOC_MAX)
		return 0;

	/* Only a power of two is sure to be aligned beyond 8. */
	bytes = bytes > 256 || align > 8 ? roundup_pow_of_two(bytes) : kmalloc_size_roundup(bytes);

	/* SLOB gives bare pages, which a free could not tell from a stranger's. */
	if (IS_ENABLED(CONFIG_SLOB) && bytes >= PAGE_SIZE)
		return 0;
	return bytes <= PAGE_ALIGN(size) ? bytes : 0;
}

/* Could the kernel ever grant a raw block of @size for @req? If not, this marks @req. */
static inline bool kpool_raw_possible(struct kpool_request *req, size_t size)
{
	if (size >> PAGE_SHIFT < totalram_pages() &&
	    (size <= PAGE_SIZE << KPOOL_MAX_ORDER ||
	     (kpool_may_vmalloc(req, size) && size < VMALLOC_END - VMALLOC_START)))
		return true;
	req->impossible = true;
	return false;
}

/* What kpool_raw_alloc() would charge. */
static inline size_t kpool_raw_cost(size_t size, size_t align)
{
	return kpool_kmalloc_bytes(size, align) ?: PAGE_ALIGN(size);
}

static __always_inline void *kpool_raw_kmalloc(const struct kpool_request *req, gfp_t gfp,
					       struct kpool_block_info *info)
{
	size_t offset = kpool_header_room(req->align);
	struct kpool_header *header;
	void *start;

	/* kmalloc() is the cheaper call, but it takes any node's memory, whatever the flags. */
	if (likely(req->node == NUMA_NO_NODE))
		start = kmalloc(info->held, gfp);
	else
		start = kmalloc_node(info->held, gfp, req->node);
	if (unlikely(!start))
		return NULL;

	if (unlikely(!kpool_index_add(start + offset, gfp))) {
		kfree(start);
		info->flags |= KPOOL_BLOCK_PAGES;	/* for kpool_raw_alloc() to try instead */
		return NULL;
	}

	header = start + offset - sizeof(*header);
	header->owner = info->owner;
	header->held = info->held;
	header->offset_shift = __ffs(offset);
	header->flags = info->flags;
	header->seal = kpool_header_seal(start + offset, info->owner);
	kpool_poison(start, offset, KPOOL_POISON_REDZONE);
	info->capacity = info->held - offset;
	return __kpool_not_null(start + offset);
}

static __always_inline void *kpool_raw_pages(const struct kpool_request *req, gfp_t gfp,
					     struct kpool_block_info *info)
{
	size_t bytes = info->held;
	/* An object that kmalloc() is sure to give may go to virt_to_page() or a scatterlist. */
	bool may_vmalloc = kpool_may_vmalloc(req, bytes) &&
			   (req->size > KPOOL_COSTLY || (info->flags & KPOOL_BLOCK_ARENA));
	struct page *page = NULL;

	gfp |= is_power_of_2(bytes) ? __GFP_COMP : 0;
	info->flags |= KPOOL_BLOCK_PAGES;
	info->capacity = bytes;
	if (bytes <= PAGE_SIZE << KPOOL_MAX_ORDER)
		page = kpool_pages_alloc(req->node, bytes,
					 may_vmalloc ? kpool_gfp_noretry(gfp) : gfp);

	if (unlikely(!page || page_is_pfmemalloc(page) || (gfp & __GFP_NOFAIL)))
		info->flags |= KPOOL_BLOCK_NO_REUSE;
	if (unlikely(!page && may_vmalloc))
		return kpool_vmalloc(bytes, gfp, req->node, info->owner, info->flags);
	if (unlikely(!page))
		return NULL;
	kpool_raw_set_info(page, info);
	return page_address(page);
}

/* The checker counts a guarded block itself, by the size of its object. */
static __always_inline void kpool_raw_count(struct kpool *pool, const struct kpool_block_info *info,
					    long sign)
{
	size_t bytes = info->flags & KPOOL_BLOCK_OBJECT ? info->capacity : info->held;

	if (unlikely(info->flags & KPOOL_BLOCK_GUARDED))
		kpool_count(pool, KPOOL_OTHER_BLOCKS, sign);
	else
		kpool_count_raw(pool, sign, bytes);
}

/*
 * Try once to get and charge a raw block of at least @size bytes, with the
 * alignment, node and flags of @req. The caller sets the owner and flags in
 * @info, and gets the rest.
 */
static __always_inline void *kpool_raw_alloc(struct kpool *pool, struct kpool_request *req,
					     size_t size, struct kpool_block_info *info)
{
	size_t slab = info->flags & KPOOL_BLOCK_PAGES ? 0 : kpool_kmalloc_bytes(size, req->align);
	bool big = size > KPOOL_BIG_BLOCK;
	void *block = NULL;

again:
	info->held = slab ?: PAGE_ALIGN(size);
	if (unlikely(big)) {
		/* Even a brief charge for the impossible could get another request refused. */
		if (!kpool_raw_possible(req, size))
			return NULL;
		atomic_long_add_return(info->held, &pool->account.big_asked);
	}
	if (likely(kpool_charge(pool, info->held, req))) {
		gfp_t gfp = req->gfp | __GFP_NOWARN;
		struct mem_cgroup *earlier = kpool_bill_begin(pool, &gfp);

		if ((gfp & __GFP_ACCOUNT) && !pool->memcg)
			info->flags |= KPOOL_BLOCK_NO_REUSE;
		block = slab ? kpool_raw_kmalloc(req, gfp, info) : kpool_raw_pages(req, gfp, info);
		kpool_bill_end(pool, earlier);
		if (unlikely(!block))
			kpool_uncharge(pool, info->held);
	}
	if (unlikely(big))
		atomic_long_add_return(info->held, &pool->account.big_answered);
	if (unlikely(!block)) {
		/* Pages need no room in the index. */
		if (!slab || !(info->flags & KPOOL_BLOCK_PAGES))
			return NULL;
		slab = 0;
		goto again;
	}

	kpool_raw_count(pool, info, 1);
	kpool_account_update_peak(&pool->account);
	trace_kpool_block_alloc(pool, block, info->held);
	return block;
}

/* May be called wherever kfree() may. See kpool_uncharge() for the life of @pool. */
static __always_inline void kpool_raw_free(struct kpool *pool, void *block,
					   const struct kpool_block_info *info)
{
	size_t held = info->held;

	kpool_raw_count(pool, info, -1);
	trace_kpool_block_free(pool, block, held);
	if (info->flags & KPOOL_BLOCK_PAGES) {
		if (unlikely(info->flags & KPOOL_BLOCK_NO_REUSE) && is_vmalloc_addr(block)) {
			kpool_vfree(pool, block, held);
			return;
		}
		kpool_page_clear(virt_to_page(block));
		kpool_pages_free(virt_to_page(block), held, pool->memcg);
	} else {
		void *start = block + info->capacity - held;

		kpool_unpoison(start, held);
		kpool_index_remove(block);
		kfree(start);
	}
	kpool_uncharge(pool, held);
}

enum kpool_address {
	KPOOL_ADDRESS_UNKNOWN,	/* not kpool's, damaged by an underrun, or guarded */
	KPOOL_ADDRESS_SMALL,	/* in a cache's block */
	KPOOL_ADDRESS_LARGE,	/* an object with a raw block to itself */
	KPOOL_ADDRESS_ARENA,	/* the start of an arena's block */
};

/* Fill in @info from the header of @p, which is in the index. False if it is damaged. */
static __always_inline bool kpool_header_read(const void *p, struct kpool_block_info *info)
{
	const struct kpool_header *header = p - sizeof(*header);
	bool sealed;

	kasan_disable_current();
	info->owner = header->owner;
	info->held = header->held;
	info->capacity = info->held - (1U << header->offset_shift % 32);
	info->flags = header->flags;
	sealed = header->seal == kpool_header_seal(p, info->owner) &&
		 info->held <= KPOOL_KMALLOC_MAX && !(info->flags & KPOOL_BLOCK_PAGES);
	kasan_enable_current();
	return sealed;
}

/* Give the raw @block, of which @info is known, another @owner. Nobody else can see it yet. */
static inline void kpool_raw_set_owner(void *block, struct kpool_block_info *info, void *owner)
{
	struct kpool_header *header = block - sizeof(*header);

	info->owner = owner;
	if (info->flags & KPOOL_BLOCK_PAGES) {
		kpool_raw_set_info(kpool_raw_page(block), info);
		return;
	}
	kasan_disable_current();
	header->owner = owner;
	header->seal = kpool_header_seal(block, owner);
	kasan_enable_current();
}

/* Find out what @p is, given its kpool_direct_page(), and fill in @info if that is known. */
static __always_inline enum kpool_address kpool_lookup_in(const void *p, struct page *page,
							  struct kpool_block_info *info)
{
	if (unlikely(!page)) {
		if (is_vmalloc_addr(p))
			page = vmalloc_to_page(p);
		else if (virt_addr_valid(p))
			page = virt_to_page(p);
		if (!page)
			return KPOOL_ADDRESS_UNKNOWN;
	} else if (kpool_page_is_small(page)) {
		struct kpool_cache *cache = kpool_page_block(page)->bin->cache;

		*info = (struct kpool_block_info){ cache->name ? cache : (void *)cache->pool,
			cache->stride, cache->stride, cache->name ? KPOOL_BLOCK_TYPED : 0 };
		return KPOOL_ADDRESS_SMALL;
	}

	if (kpool_page_kind(page) == KPOOL_PAGE_RAW) {
		if (offset_in_page(p))
			return KPOOL_ADDRESS_UNKNOWN;
		info->owner = kpool_page_owner(page);
		info->held = page_private(page) & PAGE_MASK;
		info->capacity = info->held;
		info->flags = page_private(page) & ~PAGE_MASK;
	} else if (!PageSlab(compound_head(page)) || !kpool_index_has(p) ||
		   unlikely(!kpool_header_read(p, info))) {
		return KPOOL_ADDRESS_UNKNOWN;
	}

	if ((info->flags & (KPOOL_BLOCK_OBJECT | KPOOL_BLOCK_GUARDED)) == KPOOL_BLOCK_OBJECT)
		return KPOOL_ADDRESS_LARGE;
	return info->flags & KPOOL_BLOCK_ARENA ? KPOOL_ADDRESS_ARENA : KPOOL_ADDRESS_UNKNOWN;
}

static __always_inline enum kpool_address kpool_lookup(const void *p, struct kpool_block_info *info)
{
	return kpool_lookup_in(p, kpool_direct_page(p), info);
}

/* As kpool_lookup(). False if @p is no object, or is guarded. Takes no lock. */
static __always_inline bool kpool_describe(const void *p, struct kpool_block_info *info)
{
	enum kpool_address kind = kpool_lookup(p, info);

	return kind == KPOOL_ADDRESS_SMALL || kind == KPOOL_ADDRESS_LARGE;
}

#endif /* KPOOL_BLOCK_RAW_H */
