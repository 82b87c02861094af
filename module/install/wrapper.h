/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turning a row of imports.h into a function with the kernel's own prototype.
 * Include this last, since it defines some very common words.
 *
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_ARG_UNUSED,MACRO_ARG_REUSE,SPACING, as they build lists.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE, as one begins a function.
 */
#ifndef KPOOL_INSTALL_WRAPPER_H
#define KPOOL_INSTALL_WRAPPER_H

#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

/* The words that a row's parameters are made of. */
#define KPOOL_WORD_align	unsigned long align
#define KPOOL_WORD_args		va_list args
#define KPOOL_WORD_bucket	kmem_buckets *bucket
#define KPOOL_WORD_bytes	unsigned long bytes
#define KPOOL_WORD_cache	struct kmem_cache *cache
#define KPOOL_WORD_callback	rcu_callback_t callback
#define KPOOL_WORD_caller	unsigned long caller
#define KPOOL_WORD_gfp		gfp_t gfp
#define KPOOL_WORD_head		struct rcu_head *head
#define KPOOL_WORD_lru		struct list_lru *lru
#define KPOOL_WORD_max		long max
#define KPOOL_WORD_more		...
#define KPOOL_WORD_n		size_t n
#define KPOOL_WORD_node		int node
#define KPOOL_WORD_object	void *object
#define KPOOL_WORD_objects	void **objects
#define KPOOL_WORD_old_size	size_t old_size
#define KPOOL_WORD_order	unsigned int order
#define KPOOL_WORD_p		const void *p
#define KPOOL_WORD_size		size_t size
#define KPOOL_WORD_text		const char *text
#define KPOOL_WORD_token	kmalloc_token_t token
#define KPOOL_WORD_user		const void __user *user
#define KPOOL_WORD_user_text	const char __user *user_text

/* A wrapper that lacks one of these parameters sees the value that its function implies. */
static const unsigned long align __maybe_unused = 1;
static void *const bucket __maybe_unused;
static const unsigned long caller __maybe_unused;
static const gfp_t gfp __maybe_unused = GFP_KERNEL;
static const int node __maybe_unused = NUMA_NO_NODE;

/* Parameters and types that differ between kernels. */
#ifdef CONFIG_SLAB_BUCKETS
#define AND_BUCKET		, bucket
#else
#define AND_BUCKET
#endif

#ifdef CONFIG_KMALLOC_PARTITION_CACHES
#define AND_TOKEN		, token
#else
#define AND_TOKEN
#endif

#ifdef __KPOOL_HAS_KVMALLOC_NODE_ALIGN
#define AND_ALIGN		, align
#else
#define AND_ALIGN
#endif

#ifdef __KPOOL_HAS_BULK_BOOL
#define KPOOL_BULK_RESULT	bool
#else
#define KPOOL_BULK_RESULT	int
#endif

#ifdef __KPOOL_HAS_KVFREE_RCU_HEAD
#define KPOOL_WORD_free_head	struct kvfree_rcu_head *free_head
#else
#define KPOOL_WORD_free_head	struct rcu_head *free_head
#endif

/* kvfree_call_rcu() is given the object, or in older kernels the offset of its head. */
#ifdef __KPOOL_HAS_KVFREE_RCU_OFFSET
#define KPOOL_WORD_free_arg	rcu_callback_t free_arg
#define kpool_rcu_object(head, arg) ((head) ? (void *)(head) - (arg) : (void *)(arg))
#else
#define KPOOL_WORD_free_arg	void *free_arg
#define kpool_rcu_object(head, arg) ((void *)(arg))
#endif

/* "KPOOL_DECLARE (size, gfp)" is "(size_t size, gfp_t gfp)". */
#define KPOOL_WORDS_0()		void
#define KPOOL_WORDS_1(a)	KPOOL_WORD_##a
#define KPOOL_WORDS_2(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_1(__VA_ARGS__)
#define KPOOL_WORDS_3(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_2(__VA_ARGS__)
#define KPOOL_WORDS_4(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_3(__VA_ARGS__)
#define KPOOL_WORDS_5(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_4(__VA_ARGS__)
#define KPOOL_WORDS_6(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_5(__VA_ARGS__)
#define KPOOL_WORDS_7(a, ...)	KPOOL_WORD_##a, KPOOL_WORDS_6(__VA_ARGS__)
#define KPOOL_DECLARE(...)	(CONCATENATE(KPOOL_WORDS_, COUNT_ARGS(__VA_ARGS__))(__VA_ARGS__))

/*
 * Begin the definition of @name, which stands in for the kernel's @symbol. The
 * first declaration makes it an error if their types differ, as CFI would at run time.
 */
#define KPOOL_WRAPPER(name, symbol, type, params)	\
	extern typeof(symbol) name;			\
	type name KPOOL_DECLARE params;			\
	type name KPOOL_DECLARE params

#endif /* KPOOL_INSTALL_WRAPPER_H */
