// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many objects at once. A run of them shares one section, whose length the
 * list's cap bounds, and keeps the list's head in a register.
 */
#include "pool.h"

/* Returns how many of the @n objects this CPU's list had. */
static __always_inline size_t pop_run(struct kpool_cache __percpu *cache, size_t n, void **out)
{
	void *object, *next;
	size_t i;

	if (!kpool_cache_enter(cache))
		return 0;
	object = raw_cpu_read(cache->head);
	for (i = 0; i < n && kpool_link_read(object, &next); i++) {
		kpool_poke(object, 0);
		out[i] = object;
		object = next;
	}
	raw_cpu_write(cache->head, object);
	raw_cpu_add(cache->room, i);
	kpool_cache_leave(cache);
	return i;
}

static __always_inline size_t alloc_run(struct kpool *pool, size_t size, gfp_t gfp, size_t n,
					void **out)
{
	unsigned int class = kpool_class_of(size);
	size_t i;

	n = pop_run(pool->caches + class, n, out);
	if (IS_ENABLED(CONFIG_KASAN) || want_init_on_alloc(gfp))
		for (i = 0; i < n; i++)
			kpool_small_prepare(out[i], class, size, gfp);
	return n;
}

/* Push the first of @objects, and those after it that share its list. Returns how many. */
static __always_inline size_t push_run(size_t n, void **objects)
{
	struct kpool_cache __percpu *cache;
	struct page *page;
	size_t i = 0;
	void *head;

	if (!kpool_pushable(objects[0], &page))
		return 0;
	cache = kpool_page_cache(page);
	if (!kpool_cache_enter(cache))
		return 0;

	head = raw_cpu_read(cache->head);
	n = min_t(size_t, n, raw_cpu_read(cache->room));
	for (; i < n && objects[i] != head; i++) {
		void *object = objects[i];

		/* An object on the same page as the head is of the same class. */
		if (unlikely(((unsigned long)object ^ (unsigned long)head) >= PAGE_SIZE || !i) &&
		    (!kpool_pushable(object, &page) || kpool_page_cache(page) != cache))
			break;
		kpool_small_poison(page, object);
		kpool_link_write(object, head);
		head = object;
	}
	raw_cpu_write(cache->head, head);
	raw_cpu_sub(cache->room, i);
	kpool_cache_leave(cache);
	return i;
}

static __always_inline void free_all(size_t n, void **objects, unsigned long caller)
{
	while (n) {
		size_t done = push_run(n, objects);

		if (unlikely(!done)) {
			kpool_free_slow(NULL, objects[0], 0, caller);
			done = 1;
		}
		objects += done;
		n -= done;
	}
}

void kpool_free_bulk(size_t n, void **objects)
{
	free_all(n, objects, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_bulk);

/* The first @done of @out are allocated already. */
static noinline bool alloc_rest(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out,
				size_t done, unsigned long caller)
{
	while (done < n) {
		out[done] = kpool_alloc_slow(pool, size, gfp, caller);
		if (!out[done]) {
			free_all(done, out, caller);
			return false;
		}
		done++;
		if (kpool_cacheable(pool, size, gfp))
			done += alloc_run(pool, size, gfp, n - done, out + done);
	}
	return true;
}

bool kpool_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t done = 0;

	kpool_might_alloc(gfp);
	if (likely(kpool_cacheable(pool, size, gfp)))
		done = alloc_run(pool, size, gfp, n, out);
	return likely(done == n) || alloc_rest(pool, size, gfp, n, out, done, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_alloc_bulk);
