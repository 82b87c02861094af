// SPDX-License-Identifier: GPL-2.0-only
/* Handing an object's pages to a socket, a scatterlist or a bio, as drivers do. */
#include <linux/bio.h>
#include <linux/scatterlist.h>
#include <linux/uio.h>
#include <net/net_namespace.h>

#include "transport.h"

/* An object need not start at a page. */
#define MAX_PIECES	(TRANSPORT_MAX / PAGE_SIZE + 1)

#ifdef CONFIG_NET

static struct socket *sender, *receiver;

void open_sockets(struct kunit *test)
{
	int err = sock_create_kern(&init_net, AF_UNIX, SOCK_STREAM, 0, &sender);

	if (err == -EAFNOSUPPORT)
		kunit_skip(test, "needs CONFIG_UNIX");
	err = err ?: sock_create_kern(&init_net, AF_UNIX, SOCK_STREAM, 0, &receiver);
	err = err ?: sender->ops->socketpair(sender, receiver);
	KUNIT_ASSERT_EQ(test, err, 0);
}

void close_sockets(void)
{
	if (sender)
		sock_release(sender);
	if (receiver)
		sock_release(receiver);
	sender = NULL;
	receiver = NULL;
}

static int splice_piece(void *p, size_t size)
{
#ifndef __KPOOL_HAS_KERNEL_SENDPAGE
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_SPLICE_PAGES };
	struct bio_vec piece;

	bvec_set_page(&piece, page_of(p), size, offset_in_page(p));
	iov_iter_bvec(&msg.msg_iter, ITER_SOURCE, &piece, 1, size);
	return sock_sendmsg(sender, &msg);
#else
	return kernel_sendpage(sender, page_of(p), offset_in_page(p), size, MSG_DONTWAIT);
#endif
}

static int copy_piece(void *p, size_t size)
{
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT };
	struct kvec piece = { p, size };

	return kernel_sendmsg(sender, &msg, &piece, 1, size);
}

bool send_pages(void *p, size_t size)
{
	size_t n;

	for (; size; p += n, size -= n) {
		n = in_page(p, size);
		if ((sendpage_ok(page_of(p)) ? splice_piece(p, n) : copy_piece(p, n)) != n)
			return false;
	}
	return true;
}

bool receive_bytes(void *p, size_t size)
{
	struct kvec buffer = { p, size };
	struct msghdr msg = {};

	return kernel_recvmsg(receiver, &msg, &buffer, 1, size, MSG_DONTWAIT) == size;
}

#else

void open_sockets(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_NET");
}

void close_sockets(void) {}

bool send_pages(void *p, size_t size)
{
	return false;
}

bool receive_bytes(void *p, size_t size)
{
	return false;
}

#endif

/* Returns how many entries @size bytes at @p take. */
static unsigned int scatter(struct scatterlist *list, void *p, size_t size)
{
	unsigned int i;
	size_t n;

	sg_init_table(list, MAX_PIECES);
	for (i = 0; size; i++, p += n, size -= n) {
		n = in_page(p, size);
		sg_set_page(&list[i], page_of(p), n, offset_in_page(p));
	}
	return i;
}

bool copy_by_scatterlist(void *to, void *from, size_t size)
{
	void *between = kmalloc(size, GFP_KERNEL);
	struct scatterlist list[MAX_PIECES];
	bool copied;

	copied = between &&
		 sg_copy_to_buffer(list, scatter(list, from, size), between, size) == size &&
		 sg_copy_from_buffer(list, scatter(list, to, size), between, size) == size;
	kfree(between);
	return copied;
}

#ifdef CONFIG_BLOCK

static bool fill_bio(struct bio *bio, struct bio_vec *pieces, void *p, size_t size)
{
	size_t n;

	init_bare_bio(bio, pieces, MAX_PIECES);
	for (; size; p += n, size -= n) {
		n = in_page(p, size);
		if (bio_add_page(bio, page_of(p), n, offset_in_page(p)) != n)
			return false;
	}
	return true;
}

bool copy_by_bio(void *to, void *from, size_t size)
{
	struct bio_vec to_pieces[MAX_PIECES], from_pieces[MAX_PIECES];
	struct bio to_bio, from_bio;
	bool filled;

	filled = fill_bio(&to_bio, to_pieces, to, size);
	filled &= fill_bio(&from_bio, from_pieces, from, size);
	if (filled)
		bio_copy_data(&to_bio, &from_bio);
	bio_uninit(&from_bio);
	bio_uninit(&to_bio);
	return filled;
}

#else

bool copy_by_bio(void *to, void *from, size_t size)
{
	return false;
}

#endif
