// SPDX-License-Identifier: GPL-2.0-only
/*
 * What "kpool-wrap serve" links into a module.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED, as it needs only two of the table's columns.
 */
#include "tools/stub.h"

__KPOOL_REQUEST(&__kpool_wrapped, __KPOOL_SERVE);

#define STUB_IF_0(symbol)
#define STUB_IF_1(symbol)	KPOOL_STRAIGHT(__kpool_serve_##symbol, symbol)

#define __KPOOL_IMPORT(symbol, licence, kind, served, ...) STUB_IF_##served(symbol)
#include "install/imports.h"

MODULE_DESCRIPTION("What kpool-wrap links into a module to serve it");
