/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting and stopping kpool, whether it is kpool.ko or a copy inside another module. */
#ifndef KPOOL_START_H
#define KPOOL_START_H

/* start.c; each may be called once */
int kpool_start(void);
void kpool_stop(void);

/* embed.c */
int kpool_hold(void);
void kpool_finish(void);

/* An embedding module's own init_module() and cleanup_module(); see wrap.c. */
int __kpool_host_init(void);
void __kpool_host_exit(void);

#endif /* KPOOL_START_H */
