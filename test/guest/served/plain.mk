# SPDX-License-Identifier: GPL-2.0-only
# For a Kbuild that compiles the plain module's sources.
include $(KPOOL)/module/install/probe.mk

ccflags-y = $(call kpool_probe,$(KPOOL)/test/guest/served/kernel.probes)
