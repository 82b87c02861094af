// SPDX-License-Identifier: GPL-2.0-only
/* What must hold when other parts of the kernel are given an object's pages. */
#include "pages.h"
#include "transport.h"

void for_all_memory(struct kunit *test, struct heap *heap,
		    void (*check)(struct kunit *test, struct batch *batch))
{
	enum free_way way;

	for (way = BY_FREE; way < NR_FREE_WAYS && heap_has_way(heap, way); way++)
		check(test, new_batch(test, heap, way, ALL_SHAPES));
}

/* @wrong is the size of an object of which @what is true, or 0. */
static void expect_none(struct kunit *test, struct batch *batch, size_t wrong, const char *what)
{
	EXPECT(test, batch->heap, !wrong, "%s, %zu bytes: %s", free_way_names[batch->way], wrong,
	       what);
}

/* Give each object's first bytes, up to @most, a value of its own. */
static void stamp(struct batch *batch, size_t most, u8 seed)
{
	unsigned int i;

	for (i = 0; i < batch->count; i++)
		memset(batch->objects[i], seed + i, min(batch->sizes[i], most));
}

/* The size of an object that has lost its stamp, or 0. */
static size_t unstamped(struct batch *batch, size_t most, u8 seed)
{
	unsigned int i;

	for (i = 0; i < batch->count; i++)
		if (!all_bytes(batch->objects[i], seed + i, min(batch->sizes[i], most)))
			return batch->sizes[i];
	return 0;
}

void check_sendpage_ok(struct kunit *test, struct batch *batch)
{
	size_t wrong = 0, size, at;
	unsigned int i;

	for (i = 0; i < batch->count; i++) {
		void *p = batch->objects[i];

		/* kmalloc does not reuse larger objects' pages while they are referenced. */
		size = batch->sizes[i];
		if (!batch->heap->ops->pooled && size > PAGE_SIZE)
			continue;
		for (at = 0; at < size; at += in_page(p + at, size - at))
			if (sendpage_ok(page_of(p + at)))
				wrong = wrong ?: size;
	}
	expect_none(test, batch, wrong, "sendpage_ok() is true");
	free_batch(batch);
}

/* Little enough of each object that a whole batch fits a socket's buffer. */
#define SENT	200

void check_socket(struct kunit *test, struct batch *batch)
{
	size_t wrong = 0, size;
	struct batch *next;
	unsigned int i;
	u8 got[SENT];

	stamp(batch, SENT, 0);
	for (i = 0; i < batch->count; i++)
		KUNIT_ASSERT_TRUE(test, send_pages(batch->objects[i],
						   min_t(size_t, batch->sizes[i], SENT)));
	free_batch(batch);
	next = new_batch(test, batch->heap, batch->way, ALL_SHAPES);
	stamp(next, SENT, BATCH_MAX);

	for (i = 0; i < batch->count; i++) {
		size = min_t(size_t, batch->sizes[i], SENT);
		if (!receive_bytes(got, size) || !all_bytes(got, i, size))
			wrong = wrong ?: batch->sizes[i];
	}
	expect_none(test, batch, wrong, "the peer got other bytes");
	free_batch(next);
}

static void check_copy(struct kunit *test, struct batch *from,
		       bool (*copy)(void *to, void *from, size_t size))
{
	struct batch *to = new_batch(test, from->heap, from->way, ALL_SHAPES);
	unsigned int i;
	size_t wrong;

	stamp(from, TRANSPORT_MAX, 1);
	stamp(to, TRANSPORT_MAX, BATCH_MAX);
	for (i = 0; i < from->count; i++)
		KUNIT_EXPECT_TRUE(test, copy(to->objects[i], from->objects[i],
					     min_t(size_t, from->sizes[i], TRANSPORT_MAX)));
	wrong = unstamped(to, TRANSPORT_MAX, 1);
	expect_none(test, from, wrong, "the copy differs");
	free_batch(to);
	free_batch(from);
}

void check_scatterlist(struct kunit *test, struct batch *batch)
{
	check_copy(test, batch, copy_by_scatterlist);
}

void check_bio(struct kunit *test, struct batch *batch)
{
	check_copy(test, batch, copy_by_bio);
}

#define MAX_REFERENCES	(BATCH_MAX * (TRANSPORT_MAX / PAGE_SIZE + 1))

/* Take a reference on each of the objects' first pages. Returns how many are in @pages. */
static size_t take_references(struct kunit *test, struct batch *batch, struct page **pages)
{
	size_t wrong = 0, n = 0, size, at;
	unsigned int i;

	for (i = 0; i < batch->count; i++) {
		void *p = batch->objects[i];

		size = min_t(size_t, batch->sizes[i], TRANSPORT_MAX);
		for (at = 0; at < size; at += in_page(p + at, size - at)) {
			struct page *head = compound_head(page_of(p + at));

			/*
			 * A put would free a page whose count was 0. Where a slab's pages and
			 * kmalloc's have that count, put_page() knows them, and does nothing.
			 */
			if (page_count(head)) {
				page_ref_inc(head);
				pages[n++] = page_of(p + at);
			} else if (batch->heap->ops->pooled && !PageSlab(head)) {
				wrong = wrong ?: batch->sizes[i];
			}
		}
	}
	expect_none(test, batch, wrong, "a page's count is 0");
	return n;
}

void check_references(struct kunit *test, struct batch *batch)
{
	struct page **pages = scratch(test, MAX_REFERENCES * sizeof(*pages));
	struct batch *next;
	size_t wrong, n;

	stamp(batch, TRANSPORT_MAX, 1);
	for (n = take_references(test, batch, pages); n; n--)
		put_page(pages[n - 1]);
	wrong = unstamped(batch, TRANSPORT_MAX, 1);
	expect_none(test, batch, wrong, "a put changed the object");

	n = take_references(test, batch, pages);
	free_batch(batch);
	heap_shrink(batch->heap);
	next = new_batch(test, batch->heap, batch->way, NO_VMALLOC);
	stamp(next, TRANSPORT_MAX, 2);
	for (; n && page_count(pages[n - 1]); n--)
		put_page(pages[n - 1]);
	EXPECT(test, batch->heap, !n, "%s: a page was freed under a reference",
	       free_way_names[batch->way]);
	wrong = unstamped(next, TRANSPORT_MAX, 2);
	expect_none(test, batch, wrong, "a late put changed another object");
	free_batch(next);
}
