# SPDX-License-Identifier: GPL-2.0-only
# KPOOL_EMBED: compile kpool into each module that it names. kpool.mk includes this.
#
# Each of kpool's sources gets a one-line C file in NAME.kpool/ that includes it. So kbuild's own
# rules compile them, kpool's tree can be anywhere, and nothing is written there.

ifeq ($(wildcard $(kpool_prefix)/module/build.mk),)
$(error KPOOL_EMBED needs kpool's source, which an installed kpool lacks. \
	Include module/install/kpool.mk of a git submodule or a copy)
endif

include $(kpool_prefix)/module/build.mk

kpool_wraps := $(kpool_watch)$(kpool_serve)
kpool_embedded_parts := $(kpool_parts) embed.o $(if $(kpool_wraps),wrap.o)

# The objects of the copy in module $(1), and that module's own.
kpool_copy = $(addprefix $(1).kpool/kpool-,$(subst /,-,$(kpool_embedded_parts)))
kpool_own = $(addprefix $(obj)/,$($(1)-objs) $($(1)-y) \
	$(filter-out $(call kpool_copy,$(1)),$($(1)-m)))
kpool_own_paths = $(abspath $(foreach name,$(kpool_hosts),$(call kpool_own,$(name))))
kpool_copy_paths := $(abspath $(foreach name,$(kpool_hosts),\
	$(addprefix $(obj)/,$(call kpool_copy,$(name)))))

kpool_copy_flags = -D__KPOOL_EMBED -D__DISABLE_EXPORTS \
	-D__KPOOL_TRACE_SYSTEM=kpool_$(subst -,_,$(notdir $(1))) $(kpool_part_flags)

# For one of the module's own files.
kpool_host_flags = $(if $(filter $(kpool_target),$(kpool_own_paths)),-D__KPOOL_EMBED \
	$(if $(kpool_wraps),-Dinit_module=__kpool_host_init -Dcleanup_module=__kpool_host_exit))

kpool_embed_check = $(foreach name,$(kpool_hosts),\
	$(if $(filter $(abspath $(obj)/$(name).kpool)/%,$(kpool_objects)),,\
		$(error KPOOL_EMBED names $(name), which is not a module in this Kbuild's obj-m))\
	$(if $(call kpool_own,$(name)),,\
		$(error KPOOL_EMBED needs a list of $(name)'s files, such as '$(name)-y := main.o'. \
			If its only file is $(name).c, give that another name)))\
	$(if $(and $(if $(kpool_wraps),,y),$(kpool_watch)$(kpool_serve)),\
		$(error With KPOOL_EMBED, set KPOOL_WATCH and KPOOL_SERVE before including kpool.mk))

# A module that forgot either call would crash as it loads, or after it has gone.
kpool_calls_check = for call in kpool_init kpool_exit; do \
	$(NM) $(call kpool_own,$(1)) | grep -q " U $$call\$$" || { \
		echo "error: $(1) embeds kpool, and never calls $$call()" >&2; exit 1; }; done

# NAME-m, since a later "NAME-y :=" would drop the objects. The module's own ccflags-y stay its own.
define kpool_embed
$(1)-m += $(call kpool_copy,$(1))
$(obj)/$(1).kpool/%.o: private override ccflags-y = $$(call kpool_copy_flags,$(1))

$(addprefix $(obj)/,$(patsubst %.o,%.c,$(call kpool_copy,$(1)))): $(obj)/$(1).kpool/kpool-%.c:
	@mkdir -p $$(@D) && echo '#include "$$(subst -,/,$$*).c"' >$$@

ifneq ($(if $(kpool_wraps),,$(need-modorder)),)
PHONY += kpool-calls-$(1)
$(obj)/modules.order: | kpool-calls-$(1)
kpool-calls-$(1): kpool-check $(obj)/$(1).o ; @$$(call kpool_calls_check,$(1))
endif
endef

$(foreach name,$(kpool_hosts),$(eval $(call kpool_embed,$(name))))
