// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many objects at once. A run of them shares one section, whose length the
 * list's cap bounds, and keeps the list's head in a register.
 */
#include "pool.h"

/* Returns how many of the @n objects this CPU's list had. */
static __always_inline size_t pop_run(struct __kpool_cache __percpu *cache, size_t n, void **out)
{
	void *object, *next, **slot = out, **end = out + n;
	const struct __kpool_map map = {
		.base = __kpool_map.base,
		.span = data_race(__kpool_map.span),
		.key = __kpool_map.key,
	};

	if (!__kpool_cache_enter(cache))
		return 0;
	object = raw_cpu_read(cache->head);
#pragma GCC unroll 4
	for (; slot != end; slot++) {
		if (!__kpool_link_read(&map, object, &next))
			break;
		__kpool_poke(object, 0);
		*slot = object;
		object = next;
	}
	raw_cpu_write(cache->head, object);
	n = slot - out;
	raw_cpu_add(cache->room, n);
	__kpool_cache_leave(cache);
	return n;
}

/* Push the first of @objects, and those after it that share its list. Returns how many. */
static __always_inline size_t push_run(size_t n, void **objects)
{
	struct page *page = kpool_local_page(*objects);
	void *head, *object = *objects, **slot = objects, **end;
	struct __kpool_cache __percpu *cache;

	if (!page || want_init_on_free())
		return 0;
	cache = kpool_page_cache(page);
	if (!__kpool_cache_enter(cache))
		return 0;

	head = raw_cpu_read(cache->head);
	end = objects + min_t(size_t, n, object == head ? 0 : raw_cpu_read(cache->room));
	if (likely(slot != end)) {
		kpool_small_poison(page, object);
		kpool_link_write(object, head);
		head = *slot++;
	}
#pragma GCC unroll 4
	for (; slot != end; slot++) {
		/* Another object on the same page needs no lookup. */
		object = *slot;
		if (unlikely(((unsigned long)object ^ (unsigned long)head) - 1 >= PAGE_SIZE - 1)) {
			page = kpool_local_page(object);
			if (!page || kpool_page_cache(page) != cache || object == head)
				break;
		}
		kpool_small_poison(page, object);
		kpool_link_write(object, head);
		head = object;
	}
	raw_cpu_write(cache->head, head);
	n = slot - objects;
	raw_cpu_sub(cache->room, n);
	__kpool_cache_leave(cache);
	return n;
}

static noinline void free_rest(size_t n, void **objects, unsigned long caller)
{
	while (n) {
		size_t done = push_run(n, objects);

		if (!done) {
			kpool_free_slow(NULL, *objects, 0, caller);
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

/* Finish a call whose first run is in @out, up to a NULL or all @n, as it came off the list. */
static noinline bool alloc_rest(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out,
				unsigned long caller)
{
	bool clear = want_init_on_alloc(gfp);
	size_t done = 0, popped;

	for (;;) {
		for (; done < n && out[done]; done++)
			kpool_small_prepare(out[done], size, clear);
		if (done == n)
			return true;

		out[done] = kpool_alloc_slow(pool, size, gfp, caller);
		if (!out[done])
			break;
		if (++done == n)
			return true;

		popped = 0;
		if (kpool_cacheable(pool, size, gfp))
			popped = pop_run(kpool_cache_of(pool, size), n - done, out + done);
		if (done + popped < n)
			out[done + popped] = NULL;
	}
	free_rest(done, out, caller);
	return false;
}

bool kpool_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t popped = 0;

	kpool_might_alloc(gfp);
	if (likely(kpool_cacheable(pool, size, gfp)))
		popped = pop_run(kpool_cache_of(pool, size), n, out);

	if (unlikely(popped != n))
		out[popped] = NULL;
	else if (!IS_ENABLED(CONFIG_KASAN) && !want_init_on_alloc(gfp))
		return true;
	return alloc_rest(pool, size, gfp, n, out, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_alloc_bulk);
