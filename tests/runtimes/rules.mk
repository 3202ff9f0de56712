# SPDX-License-Identifier: BSD-2-Clause

LAYOUT_PARTS := $(O)/tests/runtimes/layout_detect.o $(O)/tests/unit/libbpfprof.a

.PHONY: test-runtimes
test-runtimes: $(O)/bpfprof test-programs $(LAYOUT_PARTS) ## Test each CPython from conda-forge (RUNTIMES='3.9 3.14t' for some)
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		LAYOUT_PARTS='$(abspath $(LAYOUT_PARTS)) $(LIBS)' tests/runtimes/run $(RUNTIMES)
