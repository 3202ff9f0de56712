# SPDX-License-Identifier: BSD-2-Clause
# `make deps` installs what the other goals on the command line need, before they start.
# FOR= names goals to install for without making them.

triple = $(shell sed -n 's/^TRIPLE := //p' arch/$(1)/arch.mk)
cross_compiler = $(if $(filter $(1),$(HOST_ARCH)),,gcc-$(subst _,-,$(call triple,$(1))))

PACKAGES := gcc libc6-dev make clang libbpf-dev libdeflate-dev libdw-dev libelf-dev libiberty-dev \
	liblzma-dev zlib1g-dev
# Debian has npm apart from Node, and other builds of Node conflict with it.
NODE := nodejs $(if $(shell command -v npm),,npm)
BROWSER := $(NODE) chromium fonts-dejavu-core
PACKAGES_demo := python3 libdevel-nytprof-perl
PACKAGES_test := libcmocka-dev g++ binutils lld mold musl-tools libc6-dbg sqlite3 python3 \
	ruby xz-utils libdevel-nytprof-perl bsdutils util-linux procps dwz llvm golang-go nodejs \
	default-jdk-headless openjdk-17-source unzip rustc gnat libpython3-dev python3-greenlet \
	ruby-dev pypy3 tmux $(BROWSER) firefox-esr dpkg-dev lintian mandoc zsh bash-completion
PACKAGES_fuzz := libclang-rt-dev llvm g++ binutils dwz xz-utils python3
PACKAGES_lint := clang-format clang-tidy shellcheck libcmocka-dev flake8 libpython3-dev \
	lld mold musl-tools ruby ruby-dev default-jdk-headless $(NODE)
PACKAGES_check := $(PACKAGES_test)
PACKAGES_test-sanitized := $(PACKAGES_test)
PACKAGES_test-runtimes := binutils lld mold musl-tools default-jdk-headless python3 unzip
PACKAGES_bench := sqlite3 python3 ruby xz-utils g++ binutils libc6-dbg perf procps perl pypy3 \
	openjdk-17-jdk-headless openjdk-17-dbg $(BROWSER)
PACKAGES_static := $(call cross_compiler,$(ARCH))
PACKAGES_install-static := $(PACKAGES_static)
PACKAGES_deb := dpkg-dev binutils xz-utils
PACKAGES_test-vm := $(foreach arch,$(ARCHES),$(call cross_compiler,$(arch))) qemu-system-x86 \
	qemu-system-arm qemu-system-ppc cpio kmod llvm lld mold musl-tools golang-go \
	default-jdk-headless

OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))

.PHONY: deps
deps: ## Install the Debian or Ubuntu packages for the other goals; alone, those for tests too
	$(Q)mk/install-packages bpftool $(PACKAGES) \
		$(sort $(foreach goal,$(or $(strip $(OTHER_GOALS) $(FOR)),demo test lint),$(PACKAGES_$(goal))))
ifneq ($(OTHER_GOALS),)
	$(Q)$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(OTHER_GOALS)

.PHONY: $(OTHER_GOALS)
$(OTHER_GOALS): deps
	@:
endif
