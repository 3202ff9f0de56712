# SPDX-License-Identifier: BSD-2-Clause

.PHONY: test-runtimes
test-runtimes: $(O)/bpfprof test-programs $(O)/tests/unit/cpython_test ## Test each CPython from conda-forge (RUNTIMES='3.9 3.14t' for some)
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) tests/runtimes/run $(RUNTIMES)
