# SPDX-License-Identifier: BSD-2-Clause

C_FILES = $(shell find arch bpf packaging symbolize user tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^(\#!/bin/(ba)?sh|\# shellcheck shell)' .ci mk packaging tests)
PYTHON_FILES = $(shell find tests -name '*.py')
RUBY_FILES = $(shell find tests -name '*.rb')
TIDY_GOALS = $(addprefix tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-format lint-layers lint-shell lint-python lint-ruby lint-js lint-warnings format

lint: lint-format lint-layers lint-shell lint-python lint-ruby lint-js lint-warnings ## Check format and warnings, and run each language's linter
	$(Q)$(MAKE) --no-print-directory O=$(O)/lint $(TIDY_GOALS)

format: ## Format the C files
	$(Q)clang-format -i $(C_FILES)

lint-format:
	$(Q)clang-format --dry-run -Werror $(C_FILES)

lint-layers:
	$(Q)mk/check-layers

lint-shell:
	$(Q)shellcheck -x $(SHELL_FILES)

lint-python:
	$(Q)flake8 --max-line-length=100 $(PYTHON_FILES)

# Ruby checks one file a run, and its warnings leave the exit status at 0.
lint-ruby:
	$(Q)! for file in $(RUBY_FILES); do ruby -wc $$file 2>&1; done | grep -vx 'Syntax OK'

lint-js:
	$(Q)NODE_PATH=$$(tests/npm-install browser $(CACHE)) && export NODE_PATH && \
		$$NODE_PATH/.bin/tsc --allowJs --checkJs --strict --noEmit --noUnusedLocals \
			--target es2022 --lib es2022,dom --skipLibCheck $(PAGE_SCRIPTS) && \
		$$NODE_PATH/.bin/eslint --config tests/browser/eslint.config.js $(PAGE) tests/browser \
			tests/programs/node tests/bench/workloads

lint-warnings:
	$(Q)$(MAKE) --no-print-directory O=$(O)/lint WERROR=1 all unit-tests test-programs bench-programs

# By default the analyzer spends seconds on each function that it cannot finish, and minutes in all.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=30000

tidy/%.c: %.c | $(RUNTIME_HEADERS)
	$(call say,TIDY,$<)
	$(Q)clang-tidy --quiet $< -- $(if $(filter %.bpf.c,$<),$(BPF_CFLAGS),$(ALL_CFLAGS)) $(TIDY_FLAGS) \
		-fno-caret-diagnostics $(ANALYZER_FLAGS)

tidy/tests/runtimes/layout_headers.c: TIDY_FLAGS = \
	-isystem $(shell /usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
tidy/tests/programs/ruby/extension.c: TIDY_FLAGS = \
	$(addprefix -isystem ,$(shell ruby -e 'puts RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir")'))
tidy/tests/programs/java/libjobs.c: TIDY_FLAGS = $(JNI_FLAGS)
tidy/tests/programs/twin.c: TIDY_FLAGS = $(TWIN_a)
