/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of pools, and the steps of creating and destroying one. */
#ifndef KPOOL_POOL_CREATE_H
#define KPOOL_POOL_CREATE_H

#include "types.h"

/* create.c */
extern struct mutex kpool_pools_lock;
extern struct list_head kpool_pools;	/* those not yet destroyed; kpool_pools_lock */
extern bool kpool_memory_lost;		/* kpool has stopped, and something was still live */

int kpool_pools_init(void);
void kpool_pools_exit(void);

/* name.c */
int kpool_name_length(const char *name);
const char *kpool_name_fault(const char *name);
int kpool_name_claim(char *unique, const char *name, const void *scope);
void kpool_name_release(const char *unique, const void *scope);
void kpool_handle_add(struct rb_root *handles, struct rb_node *handle);
bool kpool_handle_remove(struct rb_root *handles, struct rb_node *handle);
bool kpool_name_wants_debug(const char *name);

/* setup.c */
int kpool_setup(struct kpool *pool, const struct kpool_options *options);
void kpool_teardown(struct kpool *pool);

/* cache.c */
void kpool_destroy_caches(struct kpool *pool);

/* stock.c; for typed caches */
u64 kpool_stocks_cost(const struct kpool_cache *cache, unsigned int n);
int kpool_stock_create(struct kpool_cache *cache, unsigned int n);
int kpool_stock_fill(struct kpool_cache *cache);
void kpool_stock_stop(struct kpool_cache *cache);
void kpool_stock_quiesce(struct kpool_cache *cache);
void kpool_stock_delete(struct kpool_cache *cache);

/* module.c */
struct __kpool_module;
int kpool_give_pool(struct module *mod, struct __kpool_module *module);
void kpool_take_pool(struct module *mod, struct __kpool_module *module);

/* shrinker.c */
int kpool_shrinker_add(struct kpool *pool);
void kpool_shrinker_remove(struct kpool *pool);

#endif /* KPOOL_POOL_CREATE_H */
