# SPDX-License-Identifier: BSD-2-Clause
# A benchmark is a script in this folder. These rules build the programs that the scripts run.

BENCH_OUT := $(O)/tests/bench
BENCH_SCRIPTS := $(filter-out %/lib.sh,$(sort $(wildcard tests/bench/*.sh)))
BENCH_NAMES := $(basename $(notdir $(BENCH_SCRIPTS)))
BENCH_TOOLS := $(addprefix $(BENCH_OUT)/,meter baseline cpu_time table_time)
BENCH_TARGETS := $(addprefix $(BENCH_OUT)/,deep-stack deep-stack-fp)
BENCH ?= $(BENCH_NAMES)

.PHONY: bench bench-programs

bench: $(O)/bpfprof bench-programs ## Measure bpfprof against its peers, as root (BENCH=name for one)
	$(if $(filter-out $(BENCH_NAMES),$(BENCH)),$(error BENCH=$(BENCH) is not one of: $(BENCH_NAMES)))
	$(Q)for name in $(BENCH); do \
		BUILD=$(abspath $(O)) CACHE=$(abspath $(CACHE)) BPFTOOL=$(BPFTOOL) \
			tests/bench/$$name.sh || exit; \
	done

bench-programs: $(BENCH_TOOLS) $(BENCH_TARGETS) $(O)/tests/programs/waits

$(BENCH_OUT)/baseline.o: $(BENCH_OUT)/baseline.skel.h
$(BENCH_OUT)/meter: $(BENCH_OUT)/footprint.o $(addprefix $(O)/user/base/,alloc.o io.o u64map.o)
$(BENCH_OUT)/table_time: $(filter $(O)/symbolize/% $(O)/user/base/%,$(OBJECTS))

$(BENCH_TOOLS): %: %.o
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# CFLAGS is left out, so that the stack is the same whichever way bpfprof is built.
$(BENCH_TARGETS): tests/bench/deep_stack.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(WARNINGS) -O2 -f$(if $(filter %-fp,$@),no-)omit-frame-pointer -o $@ $<

bench-programs: $(BENCH_OUT)/enter-leave
$(BENCH_OUT)/enter-leave: tests/bench/enter_leave.c user/include/bpfprof.h
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(WARNINGS) -O2 -I. -o $@ $<

bench-programs: $(BENCH_OUT)/make-recording
$(BENCH_OUT)/make-recording: $(BENCH_OUT)/make_recording.o $(O)/tests/unit/libbpfprof.a
	$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
