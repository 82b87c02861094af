/* SPDX-License-Identifier: GPL-2.0-only */
/* Handing an object's pages to a socket, a scatterlist or a bio, as drivers do. */
#ifndef KPOOL_TEST_TRANSPORT_H
#define KPOOL_TEST_TRANSPORT_H

#include <linux/net.h>

#include "objects.h"

/* How many of the @left bytes at @p are in its page. */
static inline size_t in_page(const void *p, size_t left)
{
	return min_t(size_t, left, PAGE_SIZE - offset_in_page(p));
}

/* Open a pair of AF_UNIX sockets, or skip the case. The suite's exit must close them. */
void open_sockets(struct kunit *test);
void close_sockets(void);

/* Send from one socket: by reference to each page that sendpage_ok() allows, or else a copy. */
bool send_pages(void *p, size_t size);
/* Receive exactly @size bytes at the other socket, without waiting. */
bool receive_bytes(void *p, size_t size);

/* The most that the two calls below copy. */
#define TRANSPORT_MAX	(8 * PAGE_SIZE)

/* These reach both objects through their pages, and return whether all was copied. */
bool copy_by_scatterlist(void *to, void *from, size_t size);
/* Needs CONFIG_BLOCK. */
bool copy_by_bio(void *to, void *from, size_t size);

#endif /* KPOOL_TEST_TRANSPORT_H */
