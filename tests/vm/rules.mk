# SPDX-License-Identifier: BSD-2-Clause
# tests/vm/run does the work, and comes back here to build what each guest needs.

.PHONY: test-vm guest-files bpf-program-list

test-vm: ## Run the selftests in QEMU guests; GUEST= and TESTS= pick some, RUN= gives a command
	+$(Q)O=$(O) CACHE=$(CACHE) tests/vm/run $(GUEST)

guest-files: static
	+$(Q)$(CROSS_MAKE) test-programs go-test-programs bpf-program-list

# The names of the programs in the BPF object, for tests/vm/selftests/verifier.sh.
bpf-program-list: $(PROGRAMS)/bpf-programs
	@:

$(PROGRAMS)/bpf-programs: $(O)/bpf/bpfprof.skel.h
	@mkdir -p $(@D)
	$(Q)sed -n 's/^\s*struct bpf_program \*\(\w*\);$$/\1/p' $< | LC_ALL=C sort > $@
