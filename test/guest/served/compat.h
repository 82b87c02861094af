/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocator calls that differ between kernel versions. */
#ifndef KPOOL_TEST_PLAIN_COMPAT_H
#define KPOOL_TEST_PLAIN_COMPAT_H

#include <linux/slab.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define compat_kvrealloc(p, old_size, size, gfp) kvrealloc(p, old_size, size, gfp)
#ifndef kvmemdup
#define kvmemdup(src, size, gfp) ((kmemdup)(src, size, gfp))
#endif
#else
#define compat_kvrealloc(p, old_size, size, gfp) ((void)(old_size), kvrealloc(p, size, gfp))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 3, 0)
#define kvfree_atomic kvfree
#endif

#ifndef kzalloc_objs
#define kzalloc_objs(type, n, gfp) kcalloc(n, sizeof(type), gfp)
#endif

#endif /* KPOOL_TEST_PLAIN_COMPAT_H */
