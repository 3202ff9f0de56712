# SPDX-License-Identifier: BSD-2-Clause
# Installing, and the Debian package.

PREFIX ?= /usr/local
# Not every shell expands the tilde in PREFIX=~/.local.
prefix = $(if $(filter ~/%,$(PREFIX)),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))
BINDIR ?= $(prefix)/bin
INCLUDEDIR ?= $(prefix)/include
MANDIR ?= $(prefix)/share/man
BASHDIR ?= $(prefix)/share/bash-completion/completions
ZSHDIR ?= $(prefix)/share/zsh/site-functions

HOSTCC ?= cc
GENERATED := $(addprefix $(O)/bpfprof.,1 bash zsh)
DEB := $(O)/bpfprof_$(VERSION)_$(DEBIAN_ARCH).deb
EPOCH = $(or $(SOURCE_DATE_EPOCH),$(shell date -r packaging/bpfprof.1 +%s))

.PHONY: install install-static uninstall deb manual host-generator

# The generator of the man page and the completions links the option table, and through the table's
# setters the rest of bpfprof. It runs during the build, so a cross build makes it for the host.
ifeq ($(ARCH),$(HOST_ARCH))
GENERATOR := $(O)/packaging/generate
$(GENERATOR): $(GENERATOR).o $(filter-out $(O)/user/cli/main.o,$(OBJECTS))
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
else
GENERATOR := $(O)/host/packaging/generate
$(GENERATOR): host-generator
	$(Q)$(MAKE) --no-print-directory O=$(O)/host ARCH=$(HOST_ARCH) CC='$(HOSTCC)' CFLAGS=-O1 \
		CPPFLAGS= LDFLAGS= $@
endif

$(GENERATED): $(O)/%: packaging/% $(GENERATOR)
	$(call say,GENERATE,$@)
	$(Q)rm -f $@ && $(GENERATOR) $$(date -ud @$(EPOCH) +%F) < $< > $@

manual: $(GENERATED) ## Build the man page and the completions

# $(call for_each_installed,FUNCTION,BINARY) calls FUNCTION with a mode, a file and its destination.
define for_each_installed
$(call $(1),755,$(2),$(BINDIR)/bpfprof)
$(call $(1),644,user/include/bpfprof.h,$(INCLUDEDIR)/bpfprof.h)
$(call $(1),644,$(O)/bpfprof.1,$(MANDIR)/man1/bpfprof.1)
$(call $(1),644,$(O)/bpfprof.bash,$(BASHDIR)/bpfprof)
$(call $(1),644,$(O)/bpfprof.zsh,$(ZSHDIR)/_bpfprof)
endef

define install_file
$(call say,INSTALL,"$(DESTDIR)$(3)")
$(Q)install -D -m $(1) $(2) "$(DESTDIR)$(3)"
endef

define remove_file
$(call say,REMOVE,"$(DESTDIR)$(3)")
$(Q)rm -f "$(DESTDIR)$(3)"
endef

install: $(O)/bpfprof manual ## Install bpfprof, its header, man page and completions: PREFIX=/usr/local DESTDIR=
	$(call for_each_installed,install_file,$(O)/bpfprof)

install-static: static manual ## The same, with the static binary of ARCH
	$(call for_each_installed,install_file,$(O)/$(ARCH)/bpfprof-static)

uninstall: ## Remove what was installed, given the same PREFIX and DESTDIR
	$(call for_each_installed,remove_file)

ifeq ($(ARCH),$(HOST_ARCH))
deb: $(O)/bpfprof manual ## Build build/bpfprof_VERSION_ARCH.deb, for this release of Debian or Ubuntu
	$(Q)rm -rf $(O)/deb
	$(Q)$(MAKE) -s install DESTDIR=$(O)/deb PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions \
		>/dev/null
	$(call say,DEB,$(DEB))
	$(Q)SOURCE_DATE_EPOCH=$(EPOCH) packaging/debian/build $(O)/deb $(VERSION) $(DEB)
	$(Q)rm -rf $(O)/deb
else
deb:
	$(error a package takes its dependencies from this machine: build it on $(ARCH), or use install-static)
endif
