// SPDX-License-Identifier: GPL-2.0-only
/* Ways to get, fill and examine memory. */
#ifdef CONFIG_KMSAN
#include <linux/kmsan-checks.h>
#endif

#include "support.h"

const size_t kinds[NR_KINDS] = { 40, 5000, 4 * PAGE_SIZE, 5 * PAGE_SIZE - 24 };

size_t opaque(size_t size)
{
	OPTIMIZER_HIDE_VAR(size);
	return size;
}

void *opaque_ptr(void *p)
{
	OPTIMIZER_HIDE_VAR(p);
	return p;
}

noinline __no_sanitize_address u8 peek(const void *p)
{
	u8 byte = *(const u8 *)p;

#ifdef CONFIG_KMSAN
	kmsan_unpoison_memory(&byte, sizeof(byte));
#endif
	return byte;
}

noinline __no_sanitize_address void poke(void *p, u8 byte)
{
	*(u8 *)p = byte;
}

void flip(void *p)
{
	poke(p, ~peek(p));
}

bool all_bytes(const void *p, u8 byte, size_t size)
{
	return !memchr_inv(p, byte, size);
}

static u8 pattern(size_t i, u8 seed)
{
	return seed + i + (i >> 8);
}

void fill(void *p, size_t size, u8 seed)
{
	size_t i;

	for (i = 0; i < size; i++)
		((u8 *)p)[i] = pattern(i, seed);
}

bool filled(const void *p, size_t size, u8 seed)
{
	size_t i;

	for (i = 0; i < size; i++)
		if (((const u8 *)p)[i] != pattern(i, seed))
			return false;
	return true;
}

bool still_filled(const void *p, size_t size, u8 seed)
{
	size_t i;

	for (i = 0; i < size; i++)
		if (peek(p + i) != pattern(i, seed))
			return false;
	return true;
}

bool is_local(const void *p)
{
	return virt_addr_valid(p) && page_to_nid(virt_to_page(p)) == numa_mem_id();
}

size_t promised_alignment(size_t size)
{
	size_t align = 64;

	while (align > 8 && size % align)
		align /= 2;
	return align;
}

void need_inline_calls(struct kunit *test)
{
	if (SHADOWED_KERNEL || IS_ENABLED(CONFIG_LOCKDEP) ||
	    IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP) || !IS_ENABLED(CONFIG_64BIT))
		kunit_skip(test, "nothing is inline on a 32-bit kernel, or one that checks calls");
}

void *must_alloc(struct kunit *test, struct kpool *pool, size_t size)
{
	void *p = kpool_alloc(pool, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%zu bytes", size);
	return p;
}

void *must_bump(struct kunit *test, struct kpool_arena *arena, size_t size)
{
	void *p = kpool_arena_alloc(arena, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%zu bytes", size);
	return p;
}

void *scratch(struct kunit *test, size_t size)
{
	void *p = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, p);
	return p;
}

void hoard_push(struct hoard *hoard, void *object)
{
	*(void **)object = hoard->head;
	hoard->head = object;
	hoard->count++;
}

size_t hoard_add(struct hoard *hoard, struct kpool *pool, size_t size, size_t n)
{
	size_t i;

	for (i = 0; i < n; i++) {
		void *object = kpool_alloc(pool, size, GFP_KERNEL);

		if (!object)
			break;
		hoard_push(hoard, object);
		if (!(i % 1024))
			cond_resched();
	}
	return i;
}

void hoard_free(struct hoard *hoard, size_t n)
{
	for (; n && hoard->count; n--, hoard->count--) {
		void **object = hoard->head;

		hoard->head = *object;
		kpool_free(object);
	}
}
