# SPDX-License-Identifier: GPL-2.0-only
# For a test's Kbuild whose sources include compat.h. Assign $(test_flags) with "=", so that the
# probes run only when something is compiled.
include $(KPOOL)/module/install/probe.mk

test_flags = -I$(KPOOL)/include $(call kpool_probe,$(KPOOL)/test/kernel.probes) \
	$(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11) -Wno-declaration-after-statement

# For one file of a module, to compile it as KPOOL_SERVE would.
served_flags = -D__KPOOL_MODE=__KPOOL_SERVE $(kpool_exports) -include$(KPOOL)/module/install/rename.h
