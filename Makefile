# SPDX-License-Identifier: BSD-2-Clause
# `make help` lists the targets: a comment that starts with ## is a target's line there.

VERSION := 0.1.0

ifeq ($(V),)
Q := @
say = @printf '  %-8s %s\n' $(1) $(2)
endif

ARCHES := $(patsubst arch/%/arch.mk,%,$(wildcard arch/*/arch.mk))
HOST_ARCH := $(subst aarch64,arm64,$(shell uname -m))
ARCH ?= $(HOST_ARCH)
ifeq ($(filter $(ARCH),$(ARCHES)),)
$(error ARCH=$(ARCH) is not one of: $(ARCHES))
endif
include arch/$(ARCH)/arch.mk

# With `deps` among the goals, the rest are left to a second make that finds the packages in place.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
include mk/deps.mk
else

O ?= build
CLANG ?= clang
# Ubuntu's bpftool on the PATH is a script that works only with the running kernel's own package.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool /usr/sbin/bpftool) bpftool)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wno-unused-parameter \
	$(if $(WERROR),-Werror)
# Expanded late, so that a target can be built for another ARCH's frames.
INCLUDES = -I. -Iuser -Iarch/$(ARCH) -I$(O)
DEFINES := -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ -DVERSION='"$(VERSION)"'
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(INCLUDES) $(DEFINES) $(CPPFLAGS) $(CFLAGS) $(SANITIZE)
LIBS := -lbpf -ldeflate -lelf -liberty -llzma -lz
BPF_CFLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g $(filter-out -Wmissing-prototypes,$(WARNINGS)) \
	-I. -Iarch/$(ARCH) -I$(O) -idirafter /usr/include/$(shell uname -m)-linux-gnu

RUNTIME_LIST ?= user/runtime/list
RUNTIME_NAMES := $(shell grep -v '^[^a-z]' $(RUNTIME_LIST))
UNLISTED := $(filter-out $(RUNTIME_NAMES),$(notdir $(patsubst %/,%,$(wildcard bpf/runtime/*/))))

SOURCES := $(filter-out $(foreach name,$(UNLISTED),user/runtime/$(name)/%),$(sort $(shell find symbolize user -name '*.c')))
OBJECTS := $(SOURCES:%.c=$(O)/%.o)
RUNTIME_HEADERS := $(patsubst %,$(O)/runtimes/%.h,list abi state walk step)
BINARY := $(O)/bpfprof

# Set by `make static`. glibc only warns of a function that would load shared libraries at run time.
ifdef STATIC
BINARY := $(O)/bpfprof-static
DEFINES += -DSTATIC_BUILD
LIBS += -static -Wl,--fatal-warnings
endif

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean help

all: $(BINARY) ## Build build/bpfprof
	@:

$(BINARY): $(OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/%.o: %.c | $(RUNTIME_HEADERS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(O)/%.bpf.o: %.bpf.c | $(RUNTIME_HEADERS)
	$(call say,BPF,$<)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MMD -MP -MT $@ -MF $(@:.o=.d) -c -o $@.full $<
	$(Q)$(BPFTOOL) gen object $@ $@.full

$(O)/%.skel.h: $(O)/%.bpf.o
	$(call say,SKELETON,$@)
	$(Q){ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $< && echo '/* NOLINTEND */'; } > $@

$(O)/user/source/bpf/program.o: $(O)/bpf/bpfprof.skel.h

$(O)/system_calls.h:
	$(call say,GENERATE,$@)
	@mkdir -p $(@D)
	$(Q)echo '#include <asm/unistd.h>' | $(CC) -E -dM - | \
		sed -En '/__NR_(syscalls|arch_specific_syscall) /d; s/^#define __NR_(\w+) .*/CALL(\1)/p' | sort > $@

$(O)/user/base/system_call.o: $(O)/system_calls.h

# It includes the walkers, which are written for BPF.
$(O)/user/source/bpf/remote_walk.o: ALL_CFLAGS += -fno-strict-aliasing -Wno-unknown-pragmas

include $(filter-out mk/deps.mk,$(wildcard mk/*.mk tests/*/rules.mk))

clean: ## Remove everything that was built
	rm -rf $(O)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) mk/deps.mk | expand -t 16

-include $(shell find $(O) -maxdepth 5 -name '*.d' -type f 2>/dev/null)

endif
