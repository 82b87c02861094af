// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding the kmalloc caches that can be served. SLUB's structures are private, so
 * what kpool reads of them is located here, and checked against what SLUB exports.
 * A cache that fails a check is left to the kernel.
 */
#include <linux/random.h>

#include "serve/slab.h"

#define KPOOL_SLAB_DEBUG_FLAGS \
	(SLAB_CONSISTENCY_CHECKS | SLAB_RED_ZONE | SLAB_POISON | SLAB_STORE_USER | SLAB_TRACE)

/* These fields of &struct kmem_cache follow a few words that differ between kernels. */
struct kpool_cache_fields {
	slab_flags_t flags;
	unsigned long min_partial;
	unsigned int size;
	unsigned int object_size;
};

#define KPOOL_FIELDS_WITHIN	8	/* words */
#define KPOOL_HASH_TRIES	20000

/* The hash's empty slots lead to index 0, so that must match no page's word, not even NULL. */
struct kpool_slab_table kpool_slab __read_mostly = { .caches[0] = ZERO_SIZE_PTR };

/* Whether @cache adds nothing to its objects, and checks nothing. */
static bool is_plain(struct kmem_cache *cache)
{
	unsigned int word, size = kmem_cache_size(cache);

	for (word = 0; word < KPOOL_FIELDS_WITHIN; word++) {
		const struct kpool_cache_fields *fields = (void *)cache + word * sizeof(long);

		if (fields->size == size && fields->object_size == size)
			return !(fields->flags & KPOOL_SLAB_DEBUG_FLAGS);
	}
	return false;
}

/* Which word of a slab of @cache points to @cache? Returns 0, the word of flags, if none does. */
static unsigned int find_cache_word(struct kmem_cache *cache)
{
	void *object = kmem_cache_alloc(cache, GFP_KERNEL);
	unsigned int word = 0;
	struct page *page;

	/* An object with a memory tag seems to be in no slab, so a tagged cache is not served. */
	if (kpool_slab_page(object, &page))
		word = offsetof(struct page, _refcount) / sizeof(long);
	/* SLUB is changing the other words meanwhile. */
	while (word && data_race(kpool_slab_words(page)[word]) != (unsigned long)cache)
		word--;
	if (object)
		kmem_cache_free(cache, object);
	return word;
}

/* The smallest cache that fits, and the first of its indices if it has several. */
static unsigned int index_of(size_t size)
{
	unsigned int i, best = 0, best_size = UINT_MAX;

	for (i = 0; i < KPOOL_SLAB_SIZES; i++) {
		struct kmem_cache *cache = kmalloc_caches[KMALLOC_NORMAL][i];

		if (cache && kmem_cache_size(cache) >= size && kmem_cache_size(cache) < best_size) {
			best = i;
			best_size = kmem_cache_size(cache);
		}
	}
	return best;
}

/* False if two caches want one slot. The loser is then never found, and so keeps nothing. */
static bool try_hash(void)
{
	unsigned int i;
	bool unique = true;

	kpool_slab.multiplier = get_random_long() | 1;
	memset(kpool_slab.by_hash, 0, sizeof(kpool_slab.by_hash));
	for (i = 1; i < KPOOL_SLAB_CACHES; i++) {
		u16 *slot = &kpool_slab.by_hash[kpool_slab_hash(kpool_slab.caches[i])];

		if (!kpool_slab.caches[i])
			continue;
		unique &= !*slot;
		*slot = i;
	}
	return unique;
}

/* Fill in all of the table but the lists, which the caller has. May sleep. */
void kpool_slab_find_caches(void)
{
	unsigned int i, word;

	for (i = 0; i < ARRAY_SIZE(kpool_slab.by_size); i++)
		kpool_slab.by_size[i] = index_of((i + 1) * 8);

	for (i = 0; i < KPOOL_SLAB_CACHES; i++) {
		unsigned int index = i % KPOOL_SLAB_SIZES;
		struct kmem_cache *cache = kmalloc_caches[i / KPOOL_SLAB_SIZES][index];

		if (!cache || index != index_of(kmem_cache_size(cache)) || !is_plain(cache))
			continue;
		word = find_cache_word(cache);
		kpool_slab.cache_word = kpool_slab.cache_word ?: word;
		if (!word || word != kpool_slab.cache_word)
			continue;
		kpool_slab.caches[i] = cache;
		kpool_slab.sizes[i] = kmem_cache_size(cache);
	}

	for (i = 0; i < KPOOL_HASH_TRIES && !try_hash(); i++)
		cond_resched();
}

void kpool_slab_forget_caches(void)
{
	memset(kpool_slab.by_hash, 0, sizeof(kpool_slab.by_hash));
	memset(kpool_slab.lists, 0, sizeof(kpool_slab.lists));
}
