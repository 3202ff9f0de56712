# SPDX-License-Identifier: BSD-2-Clause

RUNTIME_UNIT_TESTS = $(addprefix $(O)/tests/unit/,debug_info_test go_test runtime/python_source_test \
	$(if $(filter cpython,$(RUNTIME_NAMES)),runtime/cpython/cpython_test))

ifeq ($(filter cpython,$(RUNTIME_NAMES)),)
tidy/tests/runtimes/layout.c tidy/tests/runtimes/layout_headers.c: ;
endif

.PHONY: test-runtimes
test-runtimes: $(O)/bpfprof test-programs $(RUNTIME_UNIT_TESTS) ## Test each CPython, Ruby, PyPy, JDK and Node, and a newer Go and libelf, from conda-forge (RUNTIMES='3.14t ruby-3.4' for some)
	$(Q)BPFPROF=$(O)/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) tests/runtimes/run $(RUNTIMES)
