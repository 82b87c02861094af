/* SPDX-License-Identifier: GPL-2.0-only */
/* What kpool-sweep needs: a list of the stacks that allocate, and a way to fail one of them. */
#ifndef KPOOL_CHECK_SWEEP_H
#define KPOOL_CHECK_SWEEP_H

#include "check/site.h"

void kpool_sweep_init(void);
void kpool_sweep_exit(void);
bool kpool_sweeping(void);
void kpool_sweep_list(struct kpool_site *site, bool may_fail);
bool kpool_sweep_visit(struct kpool_site *site);

#endif /* KPOOL_CHECK_SWEEP_H */
