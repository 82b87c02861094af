/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kpool: pools, typed caches and arenas for kernel modules. This is the one
 * header that a consumer includes.
 */
#ifndef _KPOOL_H
#define _KPOOL_H

#include <kpool/arena.h>
#include <kpool/cache.h>
#include <kpool/embed.h>
#include <kpool/family.h>
#include <kpool/pool.h>
#include <kpool/shared.h>
#include <kpool/version.h>

#endif /* _KPOOL_H */
