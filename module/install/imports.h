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
 *   params	its parameters, as the words of wrapper.h and prototypes.h
 *   what	for most kinds, the bytes that it asks for. For FREE, what judges the call,
 *		and is true if the kernel is to get it. For ASK, the answer.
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

__KPOOL_ROW(__vmalloc, VMALLOC, 0, void *, (bytes, gfp), bytes)
__KPOOL_ROW(vmalloc, VMALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vzalloc, VMALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_32, VMALLOC, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_user, VMALLOC_USER, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_32_user, VMALLOC_USER, 0, void *, (bytes), bytes)
__KPOOL_ROW(vmalloc_node, VMALLOC, 0, void *, (bytes, node), bytes)
__KPOOL_ROW(vzalloc_node, VMALLOC, 0, void *, (bytes, node), bytes)
__KPOOL_ROW(vmalloc_huge, VMALLOC, 0, void *, (bytes, gfp), bytes)
__KPOOL_ROW(vmalloc_huge_node, VMALLOC, 0, void *, (bytes, gfp, node), bytes)
__KPOOL_ROW(__vmalloc_array, VMALLOC, 0, void *, (n, size, gfp), array_size(n, size))
__KPOOL_ROW(vmalloc_array, VMALLOC, 0, void *, (n, size), array_size(n, size))
__KPOOL_ROW(__vcalloc, VMALLOC, 0, void *, (n, size, gfp), array_size(n, size))
__KPOOL_ROW(vcalloc, VMALLOC, 0, void *, (n, size), array_size(n, size))

__KPOOL_ROW(krealloc, REALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(krealloc_node_align, REALLOC, 0, void *, (p, size AND_TOKEN, align, gfp, node), size)
#ifdef __KPOOL_HAS_KVREALLOC_OLD_SIZE
__KPOOL_ROW(kvrealloc, KVREALLOC_OLD, 0, void *, (p, old_size, size, gfp), size)
#else
__KPOOL_ROW(kvrealloc, KVREALLOC, 0, void *, (p, size, gfp), size)
#endif
__KPOOL_ROW(kvrealloc_node_align, KVREALLOC, 0, void *, (p, size AND_TOKEN, align, gfp, node), size)
__KPOOL_ROW(vrealloc_node_align, VREALLOC, 0, void *, (p, size, align, gfp, node), size)

__KPOOL_ROW(kmemdup, ALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(kvmemdup, KVMALLOC, 0, void *, (p, size, gfp), size)
__KPOOL_ROW(kmemdup_array, ALLOC, 0, void *, (p, n, size, gfp), array_size(n, size))
__KPOOL_ROW(kmemdup_nul, ALLOC, 0, char *, (text, size, gfp), text ? size + 1 : 0)
__KPOOL_ROW(kvasprintf, ALLOC, 0, char *, (gfp, text, args), format_size(text, args))
__KPOOL_ROW(memdup_user, USER, 0, void *, (user, size), size)
__KPOOL_ROW(vmemdup_user, KV_USER, 0, void *, (user, size), size)
__KPOOL_ROW(memdup_user_nul, USER, 0, void *, (user, size), size + 1)

/* The last column is the same call with a va_list, or for STRING what a failure returns. */
__KPOOL_ROW(kasprintf, FORMAT, 0, char *, (gfp, text, more), kvasprintf(gfp, text, args))
__KPOOL_ROW(kstrdup, STRING, 0, char *, (text, gfp), NULL)
__KPOOL_ROW(kstrndup, STRING, 0, char *, (text, size, gfp), NULL)
__KPOOL_ROW(kstrdup_const, STRING, 0, const char *, (text, gfp), NULL)
__KPOOL_ROW(kvasprintf_const, STRING, 0, const char *, (gfp, text, args), NULL)
__KPOOL_ROW(strndup_user, STRING, 0, char *, (user_text, max), ERR_PTR(-ENOMEM))

__KPOOL_ROW(kfree, FREE, 1, void, (p), freed(KFREE, p))
__KPOOL_ROW(kfree_const, FREE, 0, void, (p), freed(KFREE, p))
__KPOOL_ROW(kfree_sensitive, FREE, 0, void, (p), freed(KFREE, p))
__KPOOL_ROW(kvfree, FREE, 1, void, (p), freed(KVFREE, p))
__KPOOL_ROW(kvfree_atomic, FREE, 0, void, (p), freed(KVFREE, p))
__KPOOL_ROW(kvfree_sensitive, FREE, 0, void, (p, size), freed(KVFREE, p))
__KPOOL_ROW(vfree, FREE, 0, void, (p), freed(VFREE, p))
__KPOOL_ROW(kfree_nolock, FREE, 0, void, (p), freed_nolock(p, false))
__KPOOL_ROW(kfree_call_rcu_nolock, FREE, 0, void, (free_head, object), freed_nolock(object, true))
__KPOOL_ROW(kvfree_call_rcu, FREE, 0, void, (free_head, free_arg),
	    freed_by_rcu(kpool_rcu_object(free_head, (unsigned long)free_arg)))

/* With Tiny RCU, kfree_rcu() may be inline. It then passes an offset in place of a callback. */
#if defined(CONFIG_TINY_RCU) && !defined(__KPOOL_KERNEL_kvfree_call_rcu)
__KPOOL_ROW(call_rcu, FREE, 0, void, (head, callback),
	    (unsigned long)callback >= 4096 || freed_by_rcu((void *)head - (unsigned long)callback))
#endif

__KPOOL_ROW(ksize, ASK, 0, size_t, (p), usable_size(p))
__KPOOL_ROW(is_vmalloc_addr, ASK, 0, bool, (p), asked_if_vmalloc(p))

/* Caches. The last column is the constructor, or the cache. */
__KPOOL_ROW(kmem_cache_create, CACHE_CREATE, 0, struct kmem_cache *,
	    (name, length, alignment, slab_flags, ctor), ctor)
__KPOOL_ROW(kmem_cache_create_usercopy, CACHE_CREATE, 0, struct kmem_cache *,
	    (name, length, alignment, slab_flags, first, last, ctor), ctor)
__KPOOL_ROW(__kmem_cache_create_args, CACHE_CREATE, 0, struct kmem_cache *,
	    (name, length, cache_args, slab_flags), cache_args->ctor)
__KPOOL_ROW(kmem_cache_destroy, FREE, 0, void, (cache), cache_destroyed(cache))
__KPOOL_ROW(kmem_cache_size, ASK, 0, unsigned int, (cache), object_size(cache))
__KPOOL_ROW(kmem_cache_alloc, OBJECT, 0, void *, (cache, gfp), cache)
__KPOOL_ROW(kmem_cache_alloc_node, OBJECT, 0, void *, (cache, gfp, node), cache)
__KPOOL_ROW(kmem_cache_alloc_lru, OBJECT, 0, void *, (cache, lru, gfp), cache)
__KPOOL_ROW(kmem_cache_alloc_bulk, BULK, 0, KPOOL_BULK_RESULT, (cache, gfp, n, objects), cache)
__KPOOL_ROW(kmem_cache_free, FREE, 0, void, (cache, object), object_freed(cache, object))
__KPOOL_ROW(kmem_cache_free_bulk, FREE, 0, void, (cache, n, objects),
	    objects_freed(cache, n, objects))

__KPOOL_ROW(alloc_pages, PAGES, 0, struct page *, (gfp, order), order_bytes(order))
__KPOOL_ROW(alloc_pages_current, PAGES, 0, struct page *, (gfp, order), order_bytes(order))
__KPOOL_ROW(alloc_pages_node, PAGES, 0, struct page *, (node, gfp, order), order_bytes(order))
__KPOOL_ROW(__alloc_pages, PAGES, 0, struct page *, (gfp, order, node, nodes), order_bytes(order))
__KPOOL_ROW(__alloc_pages_nodemask, PAGES, 0, struct page *, (gfp, order, node, nodes),
	    order_bytes(order))
__KPOOL_ROW(folio_alloc, PAGES, 0, struct folio *, (gfp, order), order_bytes(order))
__KPOOL_ROW(__folio_alloc, PAGES, 0, struct folio *, (gfp, order, node, nodes), order_bytes(order))
__KPOOL_ROW(get_free_pages, PAGES_AT, 0, unsigned long, (gfp, order), order_bytes(order))
__KPOOL_ROW(__get_free_pages, PAGES_AT, 0, unsigned long, (gfp, order), order_bytes(order))
__KPOOL_ROW(get_zeroed_page, PAGES_AT, 0, unsigned long, (gfp), PAGE_SIZE)
__KPOOL_ROW(alloc_pages_exact, PAGES_EXACT, 0, void *, (size, gfp), size)
__KPOOL_ROW(__free_pages, FREE, 0, void, (page, order), pages_freed(page, order))
__KPOOL_ROW(free_pages, FREE, 0, void, (address, order), pages_freed_at(address, order))
__KPOOL_ROW(split_page, FREE, 0, void, (page, order), pages_split(page))

__KPOOL_ROW(pcpu_alloc, PERCPU, 0, void __percpu *, (size, n, yes, gfp), size)
__KPOOL_ROW(__alloc_percpu, PERCPU, 0, void __percpu *, (size, n), size)
__KPOOL_ROW(__alloc_percpu_gfp, PERCPU, 0, void __percpu *, (size, n, gfp), size)
__KPOOL_ROW(free_percpu, FREE, 0, void, (percpu), percpu_freed(percpu))

__KPOOL_ROW(mempool_create, MEMPOOL, 0, mempool_t *, (count, fill, empty, data), 0)
__KPOOL_ROW(mempool_create_node, MEMPOOL, 0, mempool_t *, (count, fill, empty, data, gfp, node), 0)
__KPOOL_ROW(mempool_init, MEMPOOL_INIT, 0, int, (mempool, count, fill, empty, data), mempool)
__KPOOL_ROW(mempool_init_node, MEMPOOL_INIT, 0, int, (mempool, count, fill, empty, data, gfp, node),
	    mempool)
__KPOOL_ROW(mempool_destroy, FREE, 0, void, (mempool), mempool_destroyed(mempool))
__KPOOL_ROW(mempool_exit, FREE, 0, void, (mempool), mempool_exited(mempool))
__KPOOL_ROW(mempool_alloc, ELEMENT, 0, void *, (mempool, gfp), 0)
__KPOOL_ROW(mempool_free, FREE, 0, void, (object, mempool), element_freed(object))
__KPOOL_ROW(mempool_free_bulk, ASK, 0, unsigned int, (mempool, objects, length),
	    elements_freed(objects, length, mempool_free_bulk(mempool, objects, length)))

__KPOOL_ROW(alloc_workqueue, WORKQUEUE, 0, __printf(1, 4) struct workqueue_struct *,
	    (text, flags, count, more), 0)
__KPOOL_ROW(destroy_workqueue, FREE, 0, void, (workqueue), workqueue_destroyed(workqueue))

__KPOOL_ROW(__alloc_skb, SKB, 0, struct sk_buff *, (length, gfp, count, node), length)
__KPOOL_ROW(__netdev_alloc_skb, SKB, 0, struct sk_buff *, (netdev, length, gfp), length)
__KPOOL_ROW(__napi_alloc_skb, SKB, 0, struct sk_buff *, (napi, length, gfp), length)
__KPOOL_ROW(napi_alloc_skb, SKB_ATOMIC, 0, struct sk_buff *, (napi, length), length)
__KPOOL_ROW(skb_copy, SKB, 0, struct sk_buff *, (original, gfp), original->len)
__KPOOL_ROW(skb_copy_expand, SKB, 0, struct sk_buff *, (original, from, to, gfp), original->len)
__KPOOL_ROW(__pskb_copy_fclone, SKB, 0, struct sk_buff *, (skb, count, gfp, yes), skb_headlen(skb))
