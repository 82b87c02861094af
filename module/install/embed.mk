# SPDX-License-Identifier: GPL-2.0-only
# KPOOL_EMBED: compile kpool into each module that it names. kpool.mk includes this.
#
# Each of kpool's sources gets a one-line C file in NAME.kpool/ that includes it. So kbuild's own
# rules compile them, kpool's tree can be anywhere, and nothing is written there.

ifeq ($(wildcard $(kpool_prefix)/module/main.c),)
$(error KPOOL_EMBED needs kpool's source, which an installed kpool lacks. \
	Include module/install/kpool.mk of a git submodule or a copy)
endif

include $(kpool_prefix)/module/install/parts.mk

kpool_embedded_parts := $(kpool_parts) install/embed.o

# A module whose option is off is not built, and is no mistake.
kpool_hosts_on = $(filter-out $(basename $(obj-) $(obj-n)),$(kpool_hosts))

# The objects of the copy in module $(1), and that module's own.
kpool_copy = $(addprefix $(1).kpool/kpool-,$(subst /,-,$(kpool_embedded_parts)))
kpool_own = $(addprefix $(obj)/,$($(1)-objs) $($(1)-y) \
	$(filter-out $(call kpool_copy,$(1)),$($(1)-m)))
kpool_own_paths = $(abspath $(foreach name,$(kpool_hosts),$(call kpool_own,$(name))))
kpool_copy_paths := $(abspath $(foreach name,$(kpool_hosts),\
	$(addprefix $(obj)/,$(call kpool_copy,$(name)))))

kpool_host_name = $(subst -,_,$(notdir $(1)))
kpool_copy_flags = -D__KPOOL_EMBED -D__DISABLE_EXPORTS $(kpool_part_flags) \
	-D__KPOOL_HOST='"$(kpool_host_name)"' -D__KPOOL_TRACE_SYSTEM=kpool_$(kpool_host_name)

# For one of the module's own files; see embed.c. Some kernels' CFI makes up the last two names.
kpool_host_flags = $(if $(filter $(kpool_target),$(kpool_own_paths)),-D__KPOOL_EMBED \
	-Dinit_module=__kpool_host_init -Dcleanup_module=__kpool_host_exit \
	-D__cfi_jt_init_module=__kpool_cfi_init -D__cfi_jt_cleanup_module=__kpool_cfi_exit)

kpool_embed_check = $(foreach name,$(kpool_hosts_on),\
	$(if $(filter $(abspath $(obj)/$(name).kpool)/%,$(kpool_objects)),,\
		$(error KPOOL_EMBED names $(name), which is not a module in this Kbuild's obj-m))\
	$(if $(call kpool_own,$(name)),,\
		$(error KPOOL_EMBED needs a list of $(name)'s files, such as '$(name)-y := main.o'. \
			If its only file is $(name).c, give that another name)))

# NAME-m, since a later "NAME-y :=" would drop the objects. The module's own ccflags-y stay its own.
define kpool_embed
$(1)-m += $(call kpool_copy,$(1))
$(obj)/$(1).kpool/%.o: private override ccflags-y = $$(call kpool_copy_flags,$(1))

$(addprefix $(obj)/,$(patsubst %.o,%.c,$(call kpool_copy,$(1)))): $(obj)/$(1).kpool/kpool-%.c:
	@mkdir -p $$(@D) && echo '#include "$$(subst -,/,$$*).c"' >$$@
endef

$(foreach name,$(kpool_hosts),$(eval $(call kpool_embed,$(name))))

# A module that forgot kpool_init() would crash as it loads.
ifdef need-modorder
PHONY += kpool-calls
$(.DEFAULT_GOAL): kpool-calls
kpool-calls: $(obj)/modules.order
	@$(if $(kpool_mode),:,$(foreach name,$(kpool_hosts_on),\
		$(NM) $(call kpool_own,$(name)) | grep -q ' U kpool_init$$' || { \
		echo "error: $(name) embeds kpool, and never calls kpool_init()" >&2; exit 1; };) :)
endif
