// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many objects at once. A run of them shares one hold of a per-CPU list's lock,
 * whose length the list's cap bounds, and keeps the list's head in a register.
 * The loops count up to zero from the end of the run, which spares a compare for
 * each object.
 */
#include "cache/clear.h"
#include "cache/pcp.h"
#include "pool/route.h"

/* Returns how many of the @n objects this CPU's list had. */
static __always_inline size_t pop_run(struct __kpool_pcp __percpu *pcp, size_t n, void **out)
{
	void *head, *next, **end = out + n;
	long i;

	if (!__kpool_pcp_trylock(pcp))
		return 0;
	head = raw_cpu_read(pcp->head);
	for (i = -n; i; i++) {
		end[i] = head;
		if (!kpool_link_read(head, &next))
			break;
		__kpool_write_nocheck(head, 0);
		head = next;
	}
	raw_cpu_write(pcp->head, head);
	n += i;
	raw_cpu_add(pcp->room, n);
	__kpool_pcp_unlock(pcp);
	return n;
}

/* Adding this to an address, unlike subtracting the page's, needs no copy of it on x86. */
static __always_inline unsigned long negated_page(const void *p)
{
	unsigned long negated = -((unsigned long)p & PAGE_MASK);

	OPTIMIZER_HIDE_VAR(negated);
	return negated;
}

/* Push the first of @objects, and those after it that share its list. Returns how many. */
static __always_inline size_t push_run(size_t n, void **objects)
{
	const struct __kpool_map map = { .base = __kpool_map.base, .inverse = __kpool_map.inverse };
	unsigned long known = negated_page(*objects);
	struct page *page = kpool_local_page(*objects, &kpool_page_kinds.entry_first);
	struct __kpool_pcp __percpu *pcp;
	void *head, **end;
	long i;

	if (!page)
		return 0;
	pcp = kpool_page_pcp(page);
	if (!__kpool_pcp_trylock(pcp))
		return 0;

	head = raw_cpu_read(pcp->head);
	n = min_t(size_t, n, raw_cpu_read(pcp->room));
	end = objects + n;
	for (i = -n; i; i++) {
		void *object = end[i];

		/* Another object on the same page needs no lookup. */
		if (unlikely((unsigned long)object + known >= PAGE_SIZE)) {
			page = kpool_local_page(object, &kpool_page_kinds.entry_first);
			if (!page || kpool_page_pcp(page) != pcp)
				break;
			known = negated_page(object);
		}
		if (unlikely(object == head))
			break;
		kpool_page_object_freed(page, object);
		__kpool_link_write(&map, object, head);
		head = object;
	}
	raw_cpu_write(pcp->head, head);
	OPTIMIZER_HIDE_VAR(i);	/* or the sum is made in every round */
	n += i;
	raw_cpu_sub(pcp->room, n);
	__kpool_pcp_unlock(pcp);
	return n;
}

static noinline void free_rest(size_t n, void **objects, unsigned long caller)
{
	while (n) {
		size_t done = push_run(n, objects);

		if (!done) {
			kpool_free_slow(*objects, caller);
			done = 1;
		}
		objects += done;
		n -= done;
	}
}

void kpool_free_bulk(size_t n, void **objects)
{
	size_t done = n ? push_run(n, objects) : 0;

	if (unlikely(done != n))
		free_rest(n - done, objects + done, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_bulk);

/* Prepare @objects, up to a NULL or all @n. Returns how many. */
static size_t post_alloc_run(size_t size, bool clear, size_t n, void **objects)
{
	size_t i;

	for (i = 0; i < n && objects[i]; i++)
		kpool_class_post_alloc(objects[i], size, clear);
	return i;
}

/* Whether @n objects of @size are more than the limit, or the machine, even with nothing else. */
static bool could_never_fit(const struct kpool *pool, size_t size, gfp_t gfp, size_t n)
{
	size_t limit = kpool_limit(pool), align = kpool_align_of(size), alone, bytes;

	if (size - 1 >= INT_MAX)
		return false;
	if (pool->debug)
		alone = kpool_guard_cost(size, align);
	else
		alone = kpool_raw_cost(size, align);
	bytes = size_mul(n, alone);

	if (kpool_class_serves(pool, size, gfp)) {
		const struct kpool_cache *cache = pool->classes[kpool_class_of(size)];
		size_t objects = cache->block_bytes / cache->stride, full = (n - 1) / objects;
		size_t cost = kpool_block_cost(cache->block_bytes);

		/* Objects get blocks of their own only once the cache can have no more. */
		bytes = size_add(size_mul(full, cost), min(cost, (n - full * objects) * alone));
	}
	return bytes >> PAGE_SHIFT >= totalram_pages() ||
	       (limit && bytes > limit && !kpool_gfp_must_not_fail(gfp));
}

/* Finish a call whose first run is in @out, up to a NULL or all @n, as it came off the list. */
static noinline bool alloc_rest(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out,
				unsigned long caller)
{
	bool clear = want_init_on_alloc(gfp), first = true;
	size_t done = 0, popped;

	for (;;) {
		done += post_alloc_run(size, clear, n - done, out + done);
		if (done == n)
			return true;

		if (unlikely(first && could_never_fit(pool, size, gfp, n))) {
			struct kpool_request req = kpool_request(size, 8, gfp, caller);

			if (kpool_check_request(pool, &req))
				kpool_count_failure(pool, &req, true);
			free_rest(done, out, caller);
			return false;
		}
		first = false;

		out[done] = kpool_alloc_slow(pool, size, gfp, caller);
		if (!out[done])
			break;
		if (++done == n)
			return true;

		popped = 0;
		if (kpool_class_serves(pool, size, gfp))
			popped = pop_run(__kpool_class_pcp(&pool->head, size), n - done,
					 out + done);
		if (done + popped < n)
			out[done + popped] = NULL;
	}
	/* What the call took must not stay charged. */
	free_rest(done, out, caller);
	if (done) {
		kpool_flush_local(pool, NULL, 2 * done * size);
		kpool_ask_cpus(pool, NULL);
	}
	return false;
}

bool kpool_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t popped = 0;

	kpool_might_alloc(gfp);
	if (likely(kpool_class_serves(pool, size, gfp)))
		popped = pop_run(__kpool_class_pcp(&pool->head, size), n, out);

	if (unlikely(popped != n))
		out[popped] = NULL;
	else if (!__KPOOL_SHADOWED && !want_init_on_alloc(gfp))
		return true;
	return alloc_rest(pool, size, gfp, n, out, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_alloc_bulk);
