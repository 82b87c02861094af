# SPDX-License-Identifier: GPL-2.0-only
# Include this in a module's Kbuild or Makefile to build it against kpool, installed or in a built
# checkout. Either of these then puts that Kbuild's modules on kpool, their sources untouched:
#
#   KPOOL_WATCH := y   keep a record of each allocation; this wins if both are set
#   KPOOL_SERVE := y   answer kmalloc() from per-CPU lists of the objects that kfree() was given
#
# Subdirectories inherit these. One that includes kpool.mk too may set them for itself.
# "KPOOL_EMBED := name" compiles kpool into that module, which then needs no kpool.ko.

kpool_here := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
kpool_prefix := $(abspath $(kpool_here)/../..)

kpool_comma := ,
kpool_hosts := $(sort $(patsubst %.ko,%,$(patsubst %.o,%,$(subst $(kpool_comma), ,$(KPOOL_EMBED)))))
clean-files += $(addsuffix .kpool,$(kpool_hosts))

# Kbuild reads the kernel's configuration only to compile and link, so cleaning always works.
ifdef CONFIG_MODULES

# A directory above may have handed down its flags. They are made anew, for this one's settings.
kpool_inherited := $(filter -D__KPOOL_MODE=%,$(KBUILD_CFLAGS_MODULE))
kpool_handed_down := -D__KPOOL_MODE=% -D__KPOOL_KERNEL_% -include%/rename.h
KBUILD_CFLAGS_MODULE := $(filter-out $(kpool_handed_down),$(KBUILD_CFLAGS_MODULE))
KBUILD_CFLAGS_KERNEL := $(filter-out $(kpool_handed_down),$(KBUILD_CFLAGS_KERNEL))

include $(kpool_here)/probe.mk

ifneq ($(wildcard $(kpool_prefix)/module/install/kpool.mk),)

kpool_include := $(kpool_prefix)/include
kpool_symvers := $(wildcard $(kpool_prefix)/Module.symvers)

ifeq ($(kpool_symvers)$(kpool_hosts),)
$(error kpool is not built. Run 'make -C $(kpool_prefix) KDIR=$(abspath $(objtree))')
endif

else

kpool_include := $(kpool_prefix)/include/kpool

# The first is from DKMS, whose module depmod prefers, and the second from "make install".
kpool_symvers := $(firstword $(wildcard \
	/var/lib/dkms/kpool/kernel-$(KERNELRELEASE)-$(shell uname -m)/Module.symvers \
	$(kpool_prefix)/lib/kpool/$(KERNELRELEASE)/Module.symvers))

ifeq ($(kpool_symvers)$(kpool_hosts),)
kpool_dkms := $(patsubst /usr/src/kpool-%/dkms.conf,%,$(wildcard /usr/src/kpool-*/dkms.conf))
$(error kpool is not built for kernel $(KERNELRELEASE). Run $(if $(kpool_dkms),\
	'sudo dkms install kpool/$(lastword $(kpool_dkms)) -k $(KERNELRELEASE)',\
	'sudo make install KDIR=$(abspath $(objtree))' in kpool's source tree))
endif

endif

# For subdirectories. This directory has it in kpool_cflags too, which no later line can drop.
subdir-ccflags-y += -I$(kpool_include)

# modpost refuses to read a symbol twice. "override" is needed to add to a value from the command
# line, and is avoided otherwise because it would silence the Kbuild's own later additions.
ifeq ($(filter $(realpath $(kpool_symvers)),$(realpath $(KBUILD_EXTRA_SYMBOLS))),)
ifeq ($(origin KBUILD_EXTRA_SYMBOLS),command line)
override KBUILD_EXTRA_SYMBOLS += $(kpool_symvers)
else
KBUILD_EXTRA_SYMBOLS += $(kpool_symvers)
endif
endif

# The rest is expanded only when a recipe runs. By then kbuild has read the whole Kbuild and listed
# its objects in real-obj-m, so it does not matter where the include line stands.

kpool_yes := y Y yes Yes YES 1 true on
kpool_no := n N no No NO 0 false off

# A list of files serves the whole module too.
kpool_serve_words = $(subst $(kpool_comma), ,$(KPOOL_SERVE))
kpool_is = $(filter-out $(kpool_no),$(or $(strip $(2)),$(filter %_$(1),$(kpool_inherited))))
kpool_mode = $(strip $(if $(call kpool_is,WATCH,$(KPOOL_WATCH)),WATCH,\
	$(if $(call kpool_is,SERVE,$(kpool_serve_words)),SERVE)))

kpool_objects = $(abspath $(filter %.o,$(real-obj-m)))
kpool_target = $(abspath $(basename $@).o)

kpool_check = $(strip $(kpool_embed_check) \
	$(if $(kpool_hosts),,$(if $(KPOOL_EMBED),$(error Set KPOOL_EMBED before including kpool.mk))) \
	$(if $(filter-out $(kpool_yes) $(kpool_no),$(KPOOL_WATCH))$(word 2,$(KPOOL_WATCH)),\
		$(error KPOOL_WATCH is '$(strip $(KPOOL_WATCH))'; set it to y or n)) \
	$(if $(filter-out $(kpool_yes) $(kpool_no) %.o %.c,$(kpool_serve_words)),\
		$(error KPOOL_SERVE is '$(strip $(KPOOL_SERVE))'; set it to y or n)))

# A watched call's return address must be in the module. A copy of kpool calls the kernel itself.
kpool_rename_flags = $(if $(filter $(kpool_target),$(kpool_copy_paths)),,$(if $(kpool_mode),\
	-D__KPOOL_MODE=__KPOOL_$(kpool_mode) $(kpool_exports) -include$(kpool_here)/rename.h \
	$(if $(filter WATCH,$(kpool_mode)),$(kpool_failable) -fno-optimize-sibling-calls)))
kpool_cflags = $(kpool_check) -I$(kpool_include) $(kpool_host_flags) $(kpool_rename_flags)

# Set for each target, these survive whatever the Kbuild or the command line assigns. They reach
# the make that builds a subdirectory too. An external module may link a subdirectory's built-in.a,
# which kbuild compiles with the second variable.
ifneq ($(filter %/Makefile.build,$(MAKEFILE_LIST)),)
%: private override KBUILD_CFLAGS_MODULE += $(kpool_cflags)
%: private override KBUILD_CFLAGS_KERNEL += $(if $(KBUILD_EXTMOD),$(kpool_cflags))
endif

ifneq ($(kpool_hosts),)
include $(kpool_here)/embed.mk
endif

# A Kbuild that compiles nothing is checked too.
ifdef need-modorder
PHONY += kpool-check
$(obj)/modules.order: | kpool-check
kpool-check: ; @: $(kpool_check)
endif

endif
