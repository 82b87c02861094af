/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Socket buffers. They are freed in too many ways to wrap, so only leaks are found: a
 * record lasts until a probe sees its skb freed, sent or received.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL, as in calls.c.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_PRECEDENCE
 */
#ifndef KPOOL_CHECK_KINDS_SKB_H
#define KPOOL_CHECK_KINDS_SKB_H

#include <linux/skbuff.h>
#include <linux/uaccess.h>

#include "check/kind.h"

/* An skb that waits in a socket's queue, or for a neighbour, is the network stack's. */
static bool skb_is_owned(const struct kpool_watched *watched)
{
	struct sk_buff skb;
	long err;

	kasan_disable_current();
	err = copy_from_kernel_nofault(&skb, watched->record.object, sizeof(skb));
	kasan_enable_current();
	kpool_mark_init(&skb, sizeof(skb));
	return !err && !(skb.next && (skb.sk || skb._skb_refdst));
}

static const struct kpool_kind skb_kind __maybe_unused = {
	.name = "skb",
	.is_owned = skb_is_owned,
	.handed_on = true,
};

#define WATCH_SKB(type, call, size) \
	OPAQUE(KPOOL_SKBS_ARE_TRACED ? &skb_kind : NULL, type, call, size)

#define WATCH_SKB_ATOMIC(type, call, size) {				\
	const gfp_t gfp = GFP_ATOMIC;					\
									\
	WATCH_SKB(type, call, size)					\
}

#endif /* KPOOL_CHECK_KINDS_SKB_H */
