# SPDX-License-Identifier: BSD-2-Clause

SELFTESTS := $(sort $(wildcard tests/selftests/*.sh))
TEST_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test
test: $(O)/bpfprof test-programs unit-tests foreign-tests ## Run the unit tests, also sanitized, and the selftests
	$(Q)$(MAKE) --no-print-directory O=$(O)/asan SANITIZE='$(TEST_SANITIZERS)' unit-tests
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		tests/run $(O)/tests/unit/*_test $(O)/asan/tests/unit/*_test $(FOREIGN_TESTS) -- \
		$(SELFTESTS)

.PHONY: test-sanitized
test-sanitized: test-programs ## Run the selftests on a build with ASan and UBSan (TESTS=... for some)
	$(Q)$(MAKE) --no-print-directory O=$(O)/asan SANITIZE='$(TEST_SANITIZERS)' all
	$(Q)BPFPROF=$(O)/asan/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		tests/sanitized $(or $(TESTS),$(SELFTESTS))
