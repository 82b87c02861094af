# SPDX-License-Identifier: GPL-2.0-only
# Include this in a module's Kbuild or Makefile to build it against the installed kpool.

kpool_prefix := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)

# Kbuild reads the kernel's configuration only to compile and link, so cleaning always works.
ifdef CONFIG_MODULES

# The first is from DKMS, whose module depmod prefers, and the second from "make install".
kpool_symvers := $(firstword $(wildcard \
	/var/lib/dkms/kpool/kernel-$(KERNELRELEASE)-*/Module.symvers \
	$(kpool_prefix)/lib/kpool/$(KERNELRELEASE)/Module.symvers))

ifeq ($(kpool_symvers),)
kpool_dkms := $(patsubst /usr/src/kpool-%/dkms.conf,%,$(wildcard /usr/src/kpool-*/dkms.conf))
$(error kpool is not built for kernel $(KERNELRELEASE). Run $(if $(kpool_dkms),\
	'sudo dkms install kpool/$(lastword $(kpool_dkms)) -k $(KERNELRELEASE)',\
	'sudo make install KDIR=$(abspath $(objtree))' in kpool's source tree))
endif

# subdir-ccflags-y, since a later "ccflags-y :=" would drop the path.
subdir-ccflags-y += -I$(kpool_prefix)/include/kpool
KBUILD_EXTRA_SYMBOLS += $(kpool_symvers)

endif
