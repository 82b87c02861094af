/* SPDX-License-Identifier: GPL-2.0-only */
/* /sys/kernel/debug/kpool. Nothing here returns an error: without debugfs there are no files. */
#ifndef KPOOL_CORE_DEBUGFS_H
#define KPOOL_CORE_DEBUGFS_H

#include "types.h"

extern struct dentry *kpool_debugfs_root;
/* For a file whose data is a &struct kpool_knob. */
extern const struct file_operations kpool_knob_fops;

void kpool_debugfs_init(void);
void kpool_debugfs_exit(void);
void kpool_debugfs_add(struct kpool_account *account);
void kpool_debugfs_publish(struct kpool_account *account);
void kpool_debugfs_remove(struct kpool_account *account);
ssize_t kpool_knob_write(struct file *file, const char __user *from, size_t count, loff_t *pos);

#endif /* KPOOL_CORE_DEBUGFS_H */
