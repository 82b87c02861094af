/* SPDX-License-Identifier: GPL-2.0-only */
/* The hooks that pool/ calls in debug/. These are the only calls that go up a layer. */
#ifndef KPOOL_POOL_DEBUG_H
#define KPOOL_POOL_DEBUG_H

#include "block/raw.h"

/* The least that lies on each side of a guarded object, and what fills it. */
#define KPOOL_RED_ZONE		16
#define KPOOL_RED		0xcc

/* What a guarded block with room for @size bytes is charged, with its record. */
static inline size_t kpool_guard_cost(size_t size, size_t align)
{
	size += max_t(size_t, KPOOL_RED_ZONE, align) + KPOOL_RED_ZONE;
	return kpool_raw_cost(size, align) + KPOOL_GUARD_BYTES;
}

/* What a call that frees an object said about it. */
struct kpool_free_call {
	struct kpool *pool;		/* kpool_free_sized()'s, or NULL */
	size_t size;			/* kpool_free_sized()'s */
	struct kpool_cache *cache;	/* kpool_cache_free()'s, or NULL */
	unsigned long caller;
	bool wipe;			/* it is kpool_free_sensitive() */
	bool rcu;			/* it is kpool_free_rcu() */
};

struct kpool_debug *kpool_debug_new(void);
void kpool_debug_free(struct kpool_debug *debug);
bool kpool_debug_nth_fails(struct kpool *pool);
bool kpool_debug_should_fail(struct kpool *pool, const struct kpool_request *req);
void kpool_debug_destroyed(struct kpool *pool);
void kpool_debug_module_coming(void);
void kpool_debug_exit(void);
int kpool_probes_start(void);
void kpool_probes_stop(void);
void kpool_kmem_cache_free_unseen(struct kmem_cache *cache, void *p);

int kpool_watch_start(struct kpool *pool, struct module *module);
void kpool_watch_free(const void *p, unsigned long caller);
void kpool_watch_free_rcu(const void *p, unsigned long caller);
void *kpool_watch_realloc(struct kpool *pool, const void *p, size_t old_size, size_t size,
			  gfp_t gfp, bool kv, unsigned long caller);

void *kpool_guard_alloc(struct kpool *pool, struct kpool_request *req, size_t room,
			struct kpool_block_info *info, void **block);
bool kpool_guard_free(const void *p, struct kpool_free_call call);
int kpool_guard_find(const void *p, struct kpool **pool, size_t *size, unsigned long caller);
bool kpool_guard_size(const void *p, size_t *size);
bool kpool_guard_resize(const void *p, size_t size, unsigned int kind, unsigned long caller);
void kpool_guard_free_block(void *block, unsigned long caller);
size_t kpool_quarantine_bytes(const struct kpool *pool);
void kpool_quarantine_reduce(struct kpool *pool, size_t keep);

/* Nothing depends on debugfs, so its errors are not passed on. */
#ifdef CONFIG_DEBUG_FS
void kpool_debugfs_init(void);
void kpool_debugfs_exit(void);
void kpool_debugfs_add(struct kpool *pool);
void kpool_debugfs_remove(struct kpool *pool);
#else
static inline void kpool_debugfs_init(void) {}
static inline void kpool_debugfs_exit(void) {}
static inline void kpool_debugfs_add(struct kpool *pool) {}
static inline void kpool_debugfs_remove(struct kpool *pool) {}
#endif

#endif /* KPOOL_POOL_DEBUG_H */
