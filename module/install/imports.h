/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's functions that kpool stands in front of. Every allocating macro
 * ends in one of them, so a module is watched or served by renaming these imports.
 * rename.h does that at compile time and kpool-wrap in a built file: "kfree" becomes
 * "__kpool_watch_kfree" or "__kpool_serve_kfree", which kpool.ko exports.
 *
 * Define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what) and
 * include this file. That macro is then expanded for each row that the kernel
 * exports, under the row's name or with "_noprof" added; see exports.sh.
 *
 *   licence	_GPL if the export is GPL-only, or else empty
 *   kind	picks the wrapper, and so how the call fails; see check/calls.c
 *   served	1 if a served module's import is renamed too; see serve/calls.c
 *   type	what the function returns
 *   params	its parameters, as the words that wrapper.h defines
 *   what	the bytes that it has allocated, or the object that it frees
 *
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_ARG_UNUSED,SPACING,POINTER_LOCATION, as this is a table.
 */
#ifndef __KPOOL_ROW
/* __KPOOL_KERNEL_name is "symbol,licence", or else is not defined and stays one word. */
#define __KPOOL_THIRD(a, b, c, ...)	c
#define __KPOOL_SKIP(...)
#define __KPOOL_TAKE(...)		__KPOOL_IMPORT(__VA_ARGS__)
#define __KPOOL_PICK(...)		__KPOOL_THIRD(__VA_ARGS__, __KPOOL_TAKE, __KPOOL_SKIP, ~)
#define __KPOOL_ROW(name, ...) \
	__KPOOL_PICK(__KPOOL_KERNEL_##name)(__KPOOL_KERNEL_##name, __VA_ARGS__)
#endif

/* kmalloc() of a size that the compiler cannot see */
__KPOOL_ROW(__kmalloc, KMALLOC, 1, void *, (size AND_TOKEN, gfp), size)
__KPOOL_ROW(__kmalloc_node, KMALLOC, 1, void *, (size AND_BUCKET AND_TOKEN, gfp, node), size)
__KPOOL_ROW(__kmalloc_track_caller, KMALLOC, 1, void *, (size, gfp, caller), size)
__KPOOL_ROW(__kmalloc_node_track_caller, KMALLOC, 1, void *,
	    (size AND_BUCKET AND_TOKEN, gfp, node, caller), size)

/* kmalloc() of a constant size, for which inline code has picked the cache */
__KPOOL_ROW(__kmalloc_cache, KMALLOC_IN, 1, void *, (cache, gfp, size), size)
__KPOOL_ROW(__kmalloc_cache_node, KMALLOC_IN, 1, void *, (cache, gfp, node, size), size)
__KPOOL_ROW(kmalloc_trace, KMALLOC_IN, 1, void *, (cache, gfp, size), size)
__KPOOL_ROW(kmalloc_node_trace, KMALLOC_IN, 1, void *, (cache, gfp, node, size), size)
__KPOOL_ROW(kmem_cache_alloc_trace, KMALLOC_IN, 1, void *, (cache, gfp, size), size)
__KPOOL_ROW(kmem_cache_alloc_node_trace, KMALLOC_IN, 1, void *, (cache, gfp, node, size), size)

/* kmalloc() of a constant size that is too large for any cache */
__KPOOL_ROW(__kmalloc_large, ALLOC, 0, void *, (size, gfp), size)
__KPOOL_ROW(__kmalloc_large_node, ALLOC, 0, void *, (size, gfp, node), size)
__KPOOL_ROW(kmalloc_large, ALLOC, 0, void *, (size, gfp), size)
__KPOOL_ROW(kmalloc_large_node, ALLOC, 0, void *, (size, gfp, node), size)
__KPOOL_ROW(kmalloc_order, ALLOC, 0, void *, (size, gfp, order), size)
__KPOOL_ROW(kmalloc_order_trace, ALLOC, 0, void *, (size, gfp, order), size)

__KPOOL_ROW(__kvmalloc_node, KVMALLOC, 1, void *,
	    (size AND_BUCKET AND_TOKEN AND_ALIGN, gfp, node), size)
__KPOOL_ROW(kvmalloc_node, KVMALLOC, 1, void *, (size, gfp, node), size)

__KPOOL_ROW(_kmalloc_nolock, NOLOCK, 0, void *, (size AND_TOKEN, gfp, node), size)
__KPOOL_ROW(kmalloc_nolock, NOLOCK, 0, void *, (size, gfp, node), size)

__KPOOL_ROW(kmem_cache_alloc, CACHE, 0, void *, (cache, gfp), kmem_cache_size(cache))
__KPOOL_ROW(kmem_cache_alloc_node, CACHE, 0, void *, (cache, gfp, node), kmem_cache_size(cache))
__KPOOL_ROW(kmem_cache_alloc_lru, CACHE, 0, void *, (cache, lru, gfp), kmem_cache_size(cache))
__KPOOL_ROW(kmem_cache_alloc_bulk, BULK, 0, KPOOL_BULK_RESULT, (cache, gfp, n, objects),
	    kmem_cache_size(cache))

__KPOOL_ROW(__vmalloc, ALLOC, 0, void *, (bytes, gfp), bytes)
__KPOOL_ROW(vmalloc, ALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vzalloc, ALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_user, ALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_32, ALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_32_user, ALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_node, ALLOC, 0, void *, (bytes, node), bytes)
__KPOOL_ROW(vzalloc_node, ALLOC, 0, void *, (bytes, node), bytes)
__KPOOL_ROW(vmalloc_huge, ALLOC, 0, void *, (bytes, gfp), bytes)
__KPOOL_ROW(vmalloc_huge_node, ALLOC, 0, void *, (bytes, gfp, node), bytes)
__KPOOL_ROW(__vmalloc_array, ALLOC, 0, void *, (n, size, gfp), array_size(n, size))
__KPOOL_ROW(vmalloc_array, ALLOC, 0, void *, (n, size), array_size(n, size))
__KPOOL_ROW(__vcalloc, ALLOC, 0, void *, (n, size, gfp), array_size(n, size))
__KPOOL_ROW(vcalloc, ALLOC, 0, void *, (n, size), array_size(n, size))

__KPOOL_ROW(krealloc, REALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(kvrealloc, REALLOC, 0, void *, (p AND_OLD_SIZE, size, gfp), size)
__KPOOL_ROW(krealloc_node_align, REALLOC, 0, void *, (p, size AND_TOKEN, align, gfp, node), size)
__KPOOL_ROW(kvrealloc_node_align, REALLOC, 0, void *, (p, size AND_TOKEN, align, gfp, node), size)
__KPOOL_ROW(vrealloc_node_align, REALLOC, 0, void *, (p, size, align, gfp, node), size)

__KPOOL_ROW(kmemdup, ALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(kvmemdup, ALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(kmemdup_array, ALLOC, 0, void *, (p, n, size, gfp), array_size(n, size))
__KPOOL_ROW(kmemdup_nul, ALLOC, 0, char *, (text, size, gfp), size + 1)
__KPOOL_ROW(kstrdup, ALLOC, 0, char *, (text, gfp), string_size(result))
__KPOOL_ROW(kstrndup, ALLOC, 0, char *, (text, size, gfp), string_size(result))
__KPOOL_ROW(kstrdup_const, ALLOC, 0, const char *, (text, gfp), size_if_copied(result))
__KPOOL_ROW(kasprintf, FORMAT, 0, char *, (gfp, text, more), string_size(result))
__KPOOL_ROW(kvasprintf, ALLOC, 0, char *, (gfp, text, args), string_size(result))
__KPOOL_ROW(kvasprintf_const, ALLOC, 0, const char *, (gfp, text, args), size_if_copied(result))

__KPOOL_ROW(memdup_user, USER, 0, void *, (user, size), size)
__KPOOL_ROW(vmemdup_user, USER, 0, void *, (user, size), size)
__KPOOL_ROW(memdup_user_nul, USER, 0, void *, (user, size), size + 1)
__KPOOL_ROW(strndup_user, USER, 0, char *, (user_text, max), string_size(result))

__KPOOL_ROW(kfree, FREE, 1, void, (p), p)
__KPOOL_ROW(kvfree, FREE, 1, void, (p), p)
__KPOOL_ROW(kvfree_atomic, FREE, 0, void, (p), p)
__KPOOL_ROW(kfree_const, FREE, 0, void, (p), p)
__KPOOL_ROW(kfree_sensitive, FREE, 0, void, (p), p)
__KPOOL_ROW(kvfree_sensitive, FREE, 0, void, (p, size), p)
__KPOOL_ROW(vfree, FREE, 0, void, (p), p)
__KPOOL_ROW(kmem_cache_free, FREE_CACHE, 0, void, (cache, object), object)
__KPOOL_ROW(kmem_cache_free_bulk, FREE_BULK, 0, void, (cache, n, objects), objects[i])
__KPOOL_ROW(kfree_nolock, FREE_NOLOCK, 0, void, (p), p)
__KPOOL_ROW(kfree_call_rcu_nolock, FREE_NOLOCK, 0, void, (free_head, object), object)
__KPOOL_ROW(kvfree_call_rcu, FREE_RCU, 0, void, (free_head, free_arg),
	    kpool_rcu_object(free_head, (unsigned long)free_arg))

/* With Tiny RCU, kfree_rcu() may be inline. It then passes an offset in place of a callback. */
#if defined(CONFIG_TINY_RCU) && !defined(__KPOOL_KERNEL_kvfree_call_rcu)
__KPOOL_ROW(call_rcu, FREE_RCU, 0, void, (head, callback),
	    (unsigned long)callback < 4096 ? (void *)head - (unsigned long)callback : NULL)
#endif
