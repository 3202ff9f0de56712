# SPDX-License-Identifier: BSD-2-Clause
# Each tests/fuzz/NAME_fuzz.c is one libFuzzer program. They share a build of their own, by clang.

FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzz.c)
FUZZ ?= $(FUZZ_SOURCES:tests/fuzz/%_fuzz.c=%)
FUZZ_PROGRAMS := $(FUZZ_SOURCES:%.c=$(O)/%)
FUZZ_SANITIZERS := -fsanitize=fuzzer-no-link,address,undefined,float-divide-by-zero \
	-fno-sanitize-recover=all
FUZZ_ARCHIVE := $(O)/tests/fuzz/libparsers.a

# No parser needs the recorder or its commands, and so none needs the BPF object.
FUZZ_UNUSED := $(addprefix $(O)/user/,record/% source/% offcpu/% cli/main.o \
	cli/doctor/% cli/top/%)
FUZZ_OBJECTS := $(filter-out $(FUZZ_UNUSED),$(OBJECTS)) $(O)/user/source/event.o \
	$(addprefix $(O)/tests/fuzz/,fuzz.o binaries.o profiles.o)

.PHONY: fuzz
fuzz: ## Fuzz each parser briefly; FUZZ=name picks some, and FUZZ_SECONDS=600 makes a long run
	$(Q)$(MAKE) --no-print-directory --keep-going O=$(O)/fuzz CC=$(CLANG) \
		CFLAGS='-O1 -gline-tables-only' SANITIZE='$(FUZZ_SANITIZERS)' $(FUZZ:%=fuzz/%)

# This only compiles the targets' own files, with any compiler.
.PHONY: fuzz-objects
fuzz-objects: $(FUZZ_PROGRAMS:%=%.o)

# PREPARE=1 only builds them.
fuzz/%: $(O)/tests/fuzz/%_fuzz $(O)/tests/fuzz/seed_recording
	$(Q)$(if $(PREPARE),:,tests/fuzz/run $(O) $*)

$(FUZZ_ARCHIVE): $(FUZZ_OBJECTS)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(FUZZ_PROGRAMS): private LDFLAGS += -fsanitize=fuzzer
$(addprefix $(O)/tests/fuzz/,elf_fuzz go_fuzz runtime_fuzz): private LDFLAGS += \
	-Wl,--wrap=open_regular_in
$(O)/tests/fuzz/options_fuzz: private LDFLAGS += -Wl,--wrap=config_read
$(FUZZ_PROGRAMS) $(O)/tests/fuzz/seed_recording: %: %.o $(FUZZ_ARCHIVE)
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
