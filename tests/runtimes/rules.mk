# SPDX-License-Identifier: BSD-2-Clause

.PHONY: test-runtimes
test-runtimes: $(O)/bpfprof test-programs $(patsubst %,$(O)/tests/unit/%_test,cpython debug_info go) ## Test each CPython, Ruby and PyPy, and a newer Go and libdw, from conda-forge (RUNTIMES='3.14t ruby-3.4' for some)
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) tests/runtimes/run $(RUNTIMES)
