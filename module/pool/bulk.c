// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many objects at once. A run of them shares one hold of a per-CPU list's lock,
 * whose length the list's cap bounds, and keeps the list's head in a register.
 * The loops count up to zero from the end of the run, which spares a compare for
 * each object.
 */
#include "cache/pcp.h"
#include "pool/pool.h"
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
		if (!__kpool_link_read(head, &next))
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

/* Push the first of @objects, and those after it that share its list. Returns how many. */
static __always_inline size_t push_run(size_t n, void **objects)
{
	unsigned long known = (unsigned long)*objects;
	struct page *page = kpool_direct_page(*objects);
	struct __kpool_pcp __percpu *pcp;
	void *head, **end;
	long i;

	if (!kpool_page_is_local(page, &kpool_page_kinds.entry_first))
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
		if (unlikely(((unsigned long)object ^ known) >= PAGE_SIZE)) {
			page = kpool_direct_page(object);
			if (!kpool_page_is_local(page, &kpool_page_kinds.entry_first) ||
			    kpool_page_pcp(page) != pcp)
				break;
			known = (unsigned long)object;
		}
		if (unlikely(object == head))
			break;
		kpool_object_freed(kpool_page_block(page)->bin->cache, object);
		__kpool_link_write(object, head);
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

/* Whether @n objects of @size are more than a limit, or the machine, even with nothing else. */
static bool could_never_fit(const struct kpool *pool, size_t size, gfp_t gfp, size_t n)
{
	bool small = kpool_class_serves(pool, size, kpool_request(size, 8, gfp, 0).gfp);
	size_t limit = kpool_limit(pool);
	u64 bytes;

	if (size - 1 >= INT_MAX)
		return false;
	bytes = kpool_least_cost(pool, small ? pool->classes[kpool_class_of(size)] : NULL, size,
				 kpool_align_of(size), min_t(size_t, n, U32_MAX));
	return bytes >> PAGE_SHIFT >= totalram_pages() ||
	       (limit && bytes > limit && !kpool_gfp_must_not_fail(gfp)) ||
	       (pool->memcg && !(gfp & (__GFP_HIGH | __GFP_NOFAIL)) &&
		bytes > kpool_cgroup_max(pool->memcg));
}

static noinline void post_alloc_run(size_t size, bool clear, size_t n, void **objects)
{
	while (n--)
		kpool_class_post_alloc(objects[n], size, clear);
}

/* Finish a call that has @popped objects in @out, as they came off the list. */
static noinline bool alloc_rest(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out,
				size_t popped, unsigned long caller)
{
	bool hopeless = unlikely(popped < n) && could_never_fit(pool, size, gfp, n);
	bool clear = want_init_on_alloc(gfp);
	struct kpool_request req;
	size_t done = 0;

	for (;;) {
		post_alloc_run(size, clear, popped, out + done);
		done += popped;
		if (done == n)
			return true;
		out[done] = hopeless ? NULL : kpool_alloc_slow(pool, size, gfp, caller);
		if (!out[done])
			break;
		done++;
		popped = kpool_class_serves(pool, size, gfp) ?
			 pop_run(__kpool_class_pcp(&pool->head, size), n - done, out + done) : 0;
	}

	free_rest(done, out, caller);
	req = kpool_request(size, 8, gfp, caller);
	if (hopeless && kpool_check_request(pool, &req)) {
		kpool_count_failure(pool, &req);
	} else if (!hopeless && done) {
		/* What the call took must not stay charged. */
		kpool_flush(pool, KPOOL_FLUSH_LOCAL, NULL, 2 * done * size + KPOOL_FLUSH_STEP);
		kpool_start_timer(pool, KPOOL_NOW);
	}
	return false;
}

bool kpool_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t popped = 0;

	kpool_might_alloc(gfp);
	if (likely(kpool_class_serves(pool, size, gfp)))
		popped = pop_run(__kpool_class_pcp(&pool->head, size), n, out);
	if (likely(popped == n && !__KPOOL_SHADOWED && !want_init_on_alloc(gfp)))
		return true;
	return alloc_rest(pool, size, gfp, n, out, popped, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_alloc_bulk);
