/* SPDX-License-Identifier: GPL-2.0-only */
/* /sys/kernel/debug/kpool. Nothing depends on it, so its errors are not passed on. */
#ifndef KPOOL_DEBUGFS_H
#define KPOOL_DEBUGFS_H

#include "types.h"

#ifdef CONFIG_DEBUG_FS
void kpool_debugfs_init(struct kpool_registry *registry);
void kpool_debugfs_exit(void);
void kpool_debugfs_add(struct kpool *pool);
void kpool_debugfs_remove(struct kpool *pool);
#else
static inline void kpool_debugfs_init(struct kpool_registry *registry) {}
static inline void kpool_debugfs_exit(void) {}
static inline void kpool_debugfs_add(struct kpool *pool) {}
static inline void kpool_debugfs_remove(struct kpool *pool) {}
#endif

#endif /* KPOOL_DEBUGFS_H */
