/* SPDX-License-Identifier: GPL-2.0-only */
/* Modules that ask to be watched or served. All of these may sleep. */
#ifndef KPOOL_CHECK_REACH_H
#define KPOOL_CHECK_REACH_H

struct module;

int kpool_reach_init(void);
void kpool_reach_exit(void);

int kpool_reach_mode(const struct module *module);
int kpool_reach_start(struct module *module);
void kpool_reach_stop(struct module *module);
void kpool_free_params(struct module *module);

#endif /* KPOOL_CHECK_REACH_H */
