# SPDX-License-Identifier: BSD-2-Clause

.PHONY: test-runtimes
test-runtimes: $(O)/bpfprof test-programs $(O)/tests/unit/cpython_test ## Test each CPython, Ruby and PyPy from conda-forge (RUNTIMES='3.14t ruby-3.4' for some)
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) tests/runtimes/run $(RUNTIMES)
