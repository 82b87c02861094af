/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SWEEP_LIBRARY_H
#define SWEEP_LIBRARY_H

int library_open(void);
void library_close(void);

#endif /* SWEEP_LIBRARY_H */
