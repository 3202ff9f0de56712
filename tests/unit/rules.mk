# SPDX-License-Identifier: BSD-2-Clause
# Each *_test.c is one cmocka program, to be run from the top of the repository. Those in
# tests/unit/runtime/NAME are built, and given to clang-tidy, only if that runtime is listed.

UNIT_FOLDERS := tests/unit tests/unit/runtime $(RUNTIME_NAMES:%=tests/unit/runtime/%)
UNIT_SOURCES := $(wildcard $(UNIT_FOLDERS:%=%/*_test.c))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(O)/%)
UNIT_SUPPORT := $(O)/tests/unit/unit.o
UNIT_ARCHIVE := $(O)/tests/unit/libbpfprof.a

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

$(addprefix tidy/,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/runtime/*/*.c))): ;

$(UNIT_ARCHIVE): $(filter-out $(O)/user/cli/main.o,$(OBJECTS)) $(O)/tests/unit/made_up.o
	$(call say,AR,$@)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# These need no BPF object, so that they build for the host with any ARCH's frames.
LIBDW_TEST := $(O)/tests/unit/libdw_test
PORTABLE_TESTS := $(filter %/libdw_test %/infer_test %/step_test %/go_test,$(UNIT_TESTS))
$(PORTABLE_TESTS): $(filter $(O)/symbolize/% $(O)/user/base/%,$(OBJECTS))
$(filter-out $(PORTABLE_TESTS),$(UNIT_TESTS)): $(UNIT_ARCHIVE)

$(LIBDW_TEST): private LIBS += -ldw
$(O)/tests/unit/memory_test: private LDFLAGS += -Wl,--wrap=read_at
$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT)
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(LIBS)

# The unwind step and the table compiler are plain C, so the other architectures' are tested on the
# host too: the step over made-up stacks, and the tables against libdw on that port's libraries.
# Only Debian's mirrors carry every port beside the host's.
FOREIGN_ARCHES := $(if $(shell grep -sx ID=debian /etc/os-release),$(filter-out $(ARCH),$(ARCHES)))
FOREIGN_TESTS := $(foreach arch,$(FOREIGN_ARCHES),$(PORTABLE_TESTS:$(O)/%=$(O)/frames-$(arch)/%))

.PHONY: foreign-tests $(FOREIGN_ARCHES:%=foreign-tests-%)
foreign-tests: $(FOREIGN_ARCHES:%=foreign-tests-%)

$(FOREIGN_ARCHES:%=foreign-tests-%): foreign-tests-%: sysroot-%
	$(Q)$(MAKE) --no-print-directory O=$(O)/frames-$* ARCH=$* FOREIGN_ROOT=$(call sysroot,$*) \
		$(filter $(O)/frames-$*/%,$(FOREIGN_TESTS))

INFER_TEST := $(O)/tests/unit/infer_test
$(INFER_TEST).o $(LIBDW_TEST).o tidy/tests/unit/infer_test.c: CPPFLAGS += -DTRIPLE='"$(TRIPLE)"' \
	$(FOREIGN_ROOT:%=-DFOREIGN_ROOT='"%"')
