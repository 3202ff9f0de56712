# SPDX-License-Identifier: BSD-2-Clause

SELFTESTS := $(sort $(wildcard tests/selftests/*.sh))
# These judge only what is in a stack or a file, and not when or how often it was sampled, so they
# run side by side. The longest come first. The heavy ones use several CPUs each, and get the unit
# tests for company.
HEAVY_SELFTESTS := $(patsubst %,tests/selftests/%.sh,install html formats)
LIGHT_SELFTESTS := $(patsubst %,tests/selftests/%.sh,unwind registered ruby_host generated guesses \
	pypy_pairs debug_files jit_frames report mappings demangle distribution tables \
	eval_func names runner call_pairs doctor greenlets paths compiler file_modes inputs lines links \
	python_threads ruby_threads first_screen json)
# Of these, `make test` has only the main cases, and `make test-runtimes` has them all.
LONG_SELFTESTS := $(filter $(addprefix tests/selftests/,java% node.sh typescript.sh),$(SELFTESTS))
MAIN_CASES := \
	tests/selftests/node.sh:work_.+e$$,a_running,functions,five.+s$$,javascript,an_addon,stacks.+r$$ \
	tests/selftests/java.sh:work_of,a_running,five_hundred,java_then,jni_in,stacks_and,the_coll.+G1 \
	tests/selftests/java_threads.sh:threads_have_their_java_names$$,waits_have,dump_has
TEST_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# The end-to-end case that `make check` runs for native code, and for each runtime.
CHECK_native := unwind.sh:chain.pie
CHECK_cpython := python.sh:script_of_200_ms
CHECK_pypy := pypy.sh:script_of_100_ms.on
CHECK_ruby := ruby.sh:script_of_50_ms
CHECK_hotspot := java.sh:jvm_of_200_ms
CHECK_v8 := node.sh:a_script_of_100_ms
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
		tests/run $(HEAVY_SELFTESTS) $(UNIT_TESTS:$(O)/%=$(O)/asan/%) $(UNIT_TESTS) \
		$(FOREIGN_TESTS) $(MAIN_CASES) $(LIGHT_SELFTESTS) -- \
		$(filter-out $(HEAVY_SELFTESTS) $(LIGHT_SELFTESTS) $(LONG_SELFTESTS),$(SELFTESTS))

.PHONY: test-sanitized
test-sanitized: test-programs ## Run the selftests on a build with ASan and UBSan (TESTS=... for some)
	$(Q)$(MAKE) --no-print-directory O=$(O)/asan SANITIZE='$(TEST_SANITIZERS)' all
	$(Q)BPFPROF=$(O)/asan/bpfprof PROGRAMS=$(PROGRAMS) CACHE=$(CACHE) \
		tests/sanitized $(or $(TESTS),$(SELFTESTS))
