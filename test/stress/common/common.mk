# SPDX-License-Identifier: GPL-2.0-only
# For the Kbuild of a stress module beside this directory: add $(stress_common) to its objects.
include $(KPOOL)/test/probes.mk

stress_common := $(addprefix ../common/,control.o crew.o owners.o)
