/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kpool.mk puts this before every C file of a watched or served module.
 *
 * It points the module's frees to kpool's, which take either kind of object. It
 * renames the symbols, because a macro would miss a free that hides in a function
 * pointer or in __free(kfree). It includes nothing, so a source file can still
 * define pr_fmt() or DEBUG before the kernel's headers. Allocations are
 * redirected by the headers in overlay/.
 */
#ifndef __CHECKER__

#pragma redefine_extname kfree __kpool_kfree
#pragma redefine_extname kfree_const __kpool_kfree_const
#pragma redefine_extname kfree_sensitive __kpool_kfree_sensitive
#pragma redefine_extname kvfree __kpool_kvfree
#pragma redefine_extname kvfree_atomic __kpool_kvfree_atomic
#pragma redefine_extname kvfree_sensitive __kpool_kvfree_sensitive
#pragma redefine_extname kmem_cache_free_bulk __kpool_kmem_cache_free_bulk
#pragma redefine_extname vfree __kpool_vfree
#pragma redefine_extname ksize __kpool_ksize

#ifdef __KPOOL_WATCH
#pragma redefine_extname kmem_cache_free __kpool_kmem_cache_free
#else
/* These would give a pool's object to the slab allocator, so using one stops the link. */
#pragma redefine_extname kfree_call_rcu_nolock KPOOL_SERVE_cannot_serve_kfree_rcu_nolock
#pragma redefine_extname krealloc_node_align_noprof KPOOL_SERVE_cannot_serve_krealloc_node
#pragma redefine_extname kvrealloc_node_align_noprof KPOOL_SERVE_cannot_serve_kvrealloc_node
#endif

#endif /* __CHECKER__ */
