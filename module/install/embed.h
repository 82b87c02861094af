/* SPDX-License-Identifier: GPL-2.0-only */
/* What main.c gives to embed.c, and what an embedding module does. */
#ifndef KPOOL_INSTALL_EMBED_H
#define KPOOL_INSTALL_EMBED_H

#include "types.h"

/* Each may be called once. */
int kpool_start(void);
void kpool_stop(void);

/* An embedding module's own init_module() and cleanup_module(), which embed.mk renames. */
int __kpool_host_init(void);
void __kpool_host_exit(void);

#endif /* KPOOL_INSTALL_EMBED_H */
