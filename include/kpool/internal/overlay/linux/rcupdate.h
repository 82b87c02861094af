/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in front of the kernel's header in a watched or served module. What
 * kfree_rcu() calls is inline in some kernels, so its symbol cannot be renamed.
 */
#ifndef _KPOOL_OVERLAY_RCUPDATE_H
#define _KPOOL_OVERLAY_RCUPDATE_H

#include_next <linux/rcupdate.h>

void __kpool_kvfree_call_rcu(void *head, void *arg);
#define kvfree_call_rcu(head, arg)	__kpool_kvfree_call_rcu(head, (void *)(arg))

#endif /* _KPOOL_OVERLAY_RCUPDATE_H */
