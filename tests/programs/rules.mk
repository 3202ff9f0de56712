# SPDX-License-Identifier: BSD-2-Clause
# The programs that the selftests profile. CFLAGS does not apply: each test relies on these flags.

PROGRAMS := $(O)/tests/programs$(PROGRAM_VARIANT:%=-%)
PROGRAM_FLAGS_pauth := -mbranch-protection=standard
PROGRAM_CC = $(CC)
PROGRAM_CFLAGS = -std=gnu11 -O2 -fomit-frame-pointer -fno-optimize-sibling-calls \
	-fasynchronous-unwind-tables -D_GNU_SOURCE $(WARNINGS) $(PROGRAM_FLAGS_$(PROGRAM_VARIANT))
PROGRAM_HEADERS := $(wildcard tests/programs/*.h) tests/programs/rules.mk
NO_TABLES := -fno-asynchronous-unwind-tables -fno-unwind-tables
IN_SOURCE_ORDER := -fno-toplevel-reorder -fno-reorder-functions -falign-functions=1

# What cannot be built for every ARCH is decided here alone: the scripts read $(PROGRAMS)/manifest.
CHAINS := pie no-pie static debug-frame frame-pointer no-tables dynsym
ifeq ($(ARCH),$(HOST_ARCH))
CHAINS += musl lld mold
endif
PROGRAM_NAMES := $(filter-out assembled chain32 libinterp libwork twin,$(basename $(notdir $(wildcard tests/programs/*.c)))) \
	$(CHAINS:%=chain-%) libwork.so libwork-spaced.so libwork-stripped.so libwork.symbols \
	leaf-frame-pointer twin-a twin-b libtwin-a.so libtwin-b.so
PROGRAM_NAMES += abandon-fp polish fib.pol libinterp.so interp-linked interp-joined interp-stripped
PROGRAM_NAMES += java/Jobs.class java/libjobs.so node/libjobs.so
ifeq ($(ARCH),x86_64)
PROGRAM_NAMES += chain32 assembled
endif

$(PROGRAMS)/chain-pie: private PROGRAM_FLAGS := -fPIE -pie -fuse-ld=bfd
$(PROGRAMS)/chain-no-pie: private PROGRAM_FLAGS := -fno-PIE -no-pie
$(PROGRAMS)/chain-static: private PROGRAM_FLAGS := -static -Wl,--no-eh-frame-hdr
$(PROGRAMS)/chain-musl: private PROGRAM_CC := musl-gcc
$(PROGRAMS)/chain-musl: private PROGRAM_FLAGS := -static
$(PROGRAMS)/chain-lld: private PROGRAM_FLAGS := -fuse-ld=lld
$(PROGRAMS)/chain-mold: private PROGRAM_FLAGS := -fuse-ld=mold
$(PROGRAMS)/chain-debug-frame: private PROGRAM_FLAGS := $(NO_TABLES) -g
$(PROGRAMS)/%-frame-pointer: private PROGRAM_FLAGS := $(NO_TABLES) -fno-omit-frame-pointer
$(PROGRAMS)/chain-no-tables: private PROGRAM_FLAGS := $(NO_TABLES)
$(PROGRAMS)/unwinding: private PROGRAM_FLAGS := -fexceptions
$(PROGRAMS)/chain-dynsym: private PROGRAM_FLAGS := -rdynamic -s
$(PROGRAMS)/chain32: private PROGRAM_FLAGS := -m32 -ffreestanding -nostdlib -static -fno-PIE \
	-fno-stack-protector -Wl,-e,start
$(PROGRAMS)/noreturn: private PROGRAM_FLAGS := $(IN_SOURCE_ORDER)
$(PROGRAMS)/frames: private PROGRAM_FLAGS := -fno-stack-clash-protection
$(addprefix $(PROGRAMS)/,crew storm threads waits): private PROGRAM_FLAGS := -pthread
$(PROGRAMS)/libwork.so: private PROGRAM_FLAGS := -shared -fPIC $(IN_SOURCE_ORDER)
$(PROGRAMS)/libwork-spaced.so: private PROGRAM_FLAGS := -shared -fPIC \
	-Wl,-z,noseparate-code,-z,max-page-size=65536
$(PROGRAMS)/plt: private PROGRAM_FLAGS := -L$(PROGRAMS) -lwork -Wl,-z,lazy,-rpath,'$$ORIGIN'
$(PROGRAMS)/plt: $(PROGRAMS)/libwork.so
$(PROGRAMS)/emit $(PROGRAMS)/reuse: private PROGRAM_FLAGS := -fno-omit-frame-pointer -fno-stack-protector
$(PROGRAMS)/copied: private PROGRAM_FLAGS := -fno-stack-protector
$(PROGRAMS)/inlined: private PROGRAM_FLAGS := -g

INTERPS := $(addprefix $(PROGRAMS)/,abandon abandon-fp interp interp-linked interp-joined libinterp.so polish)
$(INTERPS): user/include/bpfprof.h
$(INTERPS): private PROGRAM_CFLAGS += -I. -Iuser/include -pthread -freorder-blocks-and-partition
$(PROGRAMS)/abandon-fp: private PROGRAM_FLAGS := -fno-omit-frame-pointer
$(PROGRAMS)/libinterp.so: private PROGRAM_FLAGS := -shared -fPIC -fvisibility=hidden
$(PROGRAMS)/interp-linked: private PROGRAM_FLAGS := -L$(PROGRAMS) -Wl,--no-as-needed -linterp \
	-Wl,-rpath,'$$ORIGIN'
$(PROGRAMS)/interp-linked: $(PROGRAMS)/libinterp.so
$(PROGRAMS)/interp-joined: private PROGRAM_FLAGS := tests/programs/libinterp.c -Wl,--gc-sections
$(PROGRAMS)/interp-joined: tests/programs/libinterp.c

# The twin programs have no build ID, since tests edit the symbols of their copies.
TWIN_a := -DWORK=a_work -DFRAME_SIZE=32
TWIN_b := -DWORK=b_work -DFRAME_SIZE=96
$(PROGRAMS)/twin-%: private PROGRAM_FLAGS = $(TWIN_$*) -fno-PIE -no-pie -Wl,--build-id=none
$(PROGRAMS)/libtwin-%.so: private PROGRAM_FLAGS = $(TWIN_$*) -shared -fPIC

define build_program
$(call say,CC,$@)
@mkdir -p $(@D)
$(Q)$(PROGRAM_CC) $(PROGRAM_CFLAGS) -o $@ $< $(PROGRAM_FLAGS)
endef

$(PROGRAMS)/chain-%: tests/programs/chain.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/leaf-%: tests/programs/leaf.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/twin-%: tests/programs/twin.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/libtwin-%.so: tests/programs/twin.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/libwork-spaced.so: tests/programs/libwork.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/%.so: tests/programs/%.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/%: tests/programs/%.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/interp-linked $(PROGRAMS)/interp-joined: tests/programs/interp.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/abandon-fp: tests/programs/abandon.c $(PROGRAM_HEADERS)
	$(build_program)

$(PROGRAMS)/polish: docs/example/polish.c
	$(build_program)

JNI_FLAGS = $(addprefix -isystem /usr/lib/jvm/default-java/include,/ /linux)
$(PROGRAMS)/java/libjobs.so: private PROGRAM_FLAGS := -shared -fPIC $(JNI_FLAGS)

$(PROGRAMS)/java/Jobs.class: $(wildcard tests/programs/java/*.java)
	$(call say,JAVAC,$(@D))
	$(Q)/usr/lib/jvm/default-java/bin/javac -Xlint:all,-options -Werror --release 8 -encoding UTF-8 -d $(@D) $^

$(PROGRAMS)/node/libjobs.so: private PROGRAM_FLAGS := -shared -fPIC

$(PROGRAMS)/fib.pol: docs/example/fib.pol
	$(Q)install -D -m 644 $< $@

$(PROGRAMS)/interp-stripped: $(PROGRAMS)/interp
$(PROGRAMS)/libwork-stripped.so: $(PROGRAMS)/libwork.so
$(PROGRAMS)/interp-stripped $(PROGRAMS)/libwork-stripped.so:
	$(Q)$$($(CC) -print-prog-name=strip) -o $@ $<

$(PROGRAMS)/libwork.symbols: $(PROGRAMS)/libwork.so
	$(Q)$$($(CC) -print-prog-name=nm) $< > $@

# The manifest also tells the scripts which runtimes bpfprof was built with.
$(PROGRAMS)/manifest: $(PROGRAM_NAMES:%=$(PROGRAMS)/%) $(RUNTIME_LIST)
	$(Q)printf '%s\n' $(PROGRAM_NAMES) $(RUNTIME_NAMES:%=runtime:%) > $@

# Only guests need these. Elsewhere, go.sh builds its programs with the go that it is to test.
GO_PROGRAMS := $(patsubst tests/programs/%.go,$(PROGRAMS)/%,$(wildcard tests/programs/go/*.go))

$(PROGRAMS)/go/%: tests/programs/go/%.go tests/programs/rules.mk
	$(call say,GO,$@)
	$(Q)GOFLAGS= GOTOOLCHAIN=local GOPROXY=off GOARCH=$(ARCH:x86_64=amd64) CGO_ENABLED=1 \
		CC='$(CC)' go build -ldflags='-s -w -extldflags "-rdynamic -no-pie"' -o $@ $<

.PHONY: go-test-programs
go-test-programs: $(GO_PROGRAMS)
	@:

.PHONY: test-programs
test-programs: $(PROGRAMS)/manifest
	@:
