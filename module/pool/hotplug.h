/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking back what an offline CPU had cached. */
#ifndef KPOOL_HOTPLUG_H
#define KPOOL_HOTPLUG_H

#include "types.h"

int kpool_hotplug_init(void);
void kpool_hotplug_exit(void);
int kpool_hotplug_add(struct kpool *pool);
void kpool_hotplug_remove(struct kpool *pool);

#endif /* KPOOL_HOTPLUG_H */
