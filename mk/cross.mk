# SPDX-License-Identifier: BSD-2-Clause
# Builds for any ARCH, the host's too, against a sysroot of Debian's packages. They go to $(O)/ARCH.

SYSROOT_PACKAGES := libc6-dev libbpf-dev libdeflate-dev libdw-dev libelf-dev libiberty-dev \
	liblzma-dev zlib1g-dev libstdc++6

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bpfprof

# $(call sysroot,ARCH) is the folder that the target sysroot-ARCH fills. It never changes afterwards:
# another package list or release gets another folder.
SYSROOT_KEY := $(firstword $(shell echo $(SYSROOT_PACKAGES) | cat - /etc/os-release | cksum))
sysroot = $(abspath $(CACHE))/sysroot-$(1)-$(SYSROOT_KEY)
SYSROOT := $(call sysroot,$(ARCH))

# -B, because Debian's cross compilers would prefer a libc that is installed beside them.
CROSS_CC := $(TRIPLE)-gcc --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib/$(TRIPLE)
CROSS_MAKE = $(MAKE) --no-print-directory O=$(O)/$(ARCH) CC='$(CROSS_CC)'

.PHONY: static sysroot $(ARCHES:%=sysroot-%)

static: sysroot ## Build build/ARCH/bpfprof-static, for ARCH=x86_64, arm64 or ppc64le
	+$(Q)$(CROSS_MAKE) STATIC=1 all

sysroot:
	$(Q)mk/unpack-debian $(CACHE) $(DEBIAN_ARCH) $(SYSROOT) $(SYSROOT_PACKAGES)

$(ARCHES:%=sysroot-%): sysroot-%:
	$(Q)$(MAKE) --no-print-directory ARCH=$* sysroot
