/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shared arenas: any number of CPUs and interrupts allocate at once, and one
 * owner frees everything. There are no marks.
 *
 * Each CPU that allocates has a block of 32 KiB, or of a page if that is larger.
 * Beyond those, and with sizes rounded up to 8, objects of up to 2 KiB leave less
 * than 7% of a block unused, those of up to 3 KiB less than 10%, and those of up
 * to 4 KiB less than an eighth. A larger one that does not fit gets a block to
 * itself, as all do in a debug pool.
 *
 * Blocks are smaller under a limit, where the CPUs' together take at most an eighth
 * of it or else share one page, and where the kernel refuses 32 KiB. An object above
 * a quarter of such a block gets its own, and up to half of the bytes can go unused.
 */
#ifndef _KPOOL_SHARED_H
#define _KPOOL_SHARED_H

#include <kpool/pool.h>

struct kpool_shared_arena;

/**
 * kpool_shared_arena_create() - make an empty arena that CPUs share
 * @pool: where its blocks come from
 *
 * Context: Process context. May sleep.
 * Return: The arena, or ERR_PTR(-EINVAL) or ERR_PTR(-ENOMEM) with the cause logged.
 */
struct kpool_shared_arena *kpool_shared_arena_create(struct kpool *pool);

/**
 * kpool_shared_arena_alloc() - allocate from a shared arena
 * @arena: the arena
 * @size: in bytes
 * @gfp: as for kpool_alloc(). %__GFP_ACCOUNT charges the blocks that this call adds.
 *
 * Context: As kpool_alloc(). It takes a lock only to get a block.
 * Return: The memory, aligned to 8; %ZERO_SIZE_PTR if @size is 0; or NULL.
 */
void *kpool_shared_arena_alloc(struct kpool_shared_arena *arena, size_t size, gfp_t gfp)
	__realloc_size(2);

/**
 * kpool_shared_arena_usage() - how much memory a shared arena holds
 * @arena: the arena
 *
 * Context: Any, even while others allocate.
 * Return: The bytes that its pool is charged for its blocks.
 */
size_t kpool_shared_arena_usage(const struct kpool_shared_arena *arena);

/**
 * kpool_shared_arena_destroy() - free a shared arena and all its memory
 * @arena: the arena, NULL or an ERR_PTR(). All who allocate from it have stopped.
 *
 * Context: Wherever kfree() may be called.
 */
void kpool_shared_arena_destroy(struct kpool_shared_arena *arena);

#endif /* _KPOOL_SHARED_H */
