# SPDX-License-Identifier: BSD-2-Clause

SELFTESTS := $(sort $(wildcard tests/selftests/*.sh))
TEST_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# The end-to-end case that `make check` runs for native code, and for each runtime.
CHECK_native := unwind.sh:chain.pie
CHECK_cpython := python.sh:script_of_200_ms
CHECK_pypy := pypy.sh:script_of_100_ms.on
CHECK_ruby := ruby.sh:script_of_50_ms
CHECK_registered := registered.sh:example_has_its_functions
CHECK_CASES = $(foreach name,native $(RUNTIME_NAMES), \
	tests/selftests/$(or $(CHECK_$(name)),$(error tests/selftests/rules.mk has no CHECK_$(name))))
# These start first, so that no CPU waits for them at the end.
SLOW_UNIT_TESTS := $(addprefix $(O)/tests/unit/,symbolizer_test debug_info_test corrupt_test)

.PHONY: check
check: $(O)/bpfprof test-programs unit-tests ## Run the unit tests and one profile for each runtime, in under a minute
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) tests/run $(SLOW_UNIT_TESTS) \
		$(filter-out $(SLOW_UNIT_TESTS),$(UNIT_TESTS)) -- $(CHECK_CASES)

.PHONY: test
test: $(O)/bpfprof test-programs unit-tests foreign-tests ## Run the unit tests, also sanitized, and the selftests
	$(Q)$(MAKE) --no-print-directory O=$(O)/asan SANITIZE='$(TEST_SANITIZERS)' unit-tests
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		tests/run $(UNIT_TESTS) $(UNIT_TESTS:$(O)/%=$(O)/asan/%) $(FOREIGN_TESTS) -- \
		$(SELFTESTS)

.PHONY: test-sanitized
test-sanitized: test-programs ## Run the selftests on a build with ASan and UBSan (TESTS=... for some)
	$(Q)$(MAKE) --no-print-directory O=$(O)/asan SANITIZE='$(TEST_SANITIZERS)' all
	$(Q)BPFPROF=$(O)/asan/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		tests/sanitized $(or $(TESTS),$(SELFTESTS))
