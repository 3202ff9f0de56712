# SPDX-License-Identifier: BSD-2-Clause
# The headers through which shared code reaches the runtimes without naming any.

JIT_STEPS := $(wildcard $(RUNTIME_NAMES:%=bpf/runtime/%/step.h))
JIT_NAMES := $(JIT_STEPS:bpf/runtime/%/step.h=%)

# Each includes the header of the same name from every runtime. Only step.h is optional.
$(O)/runtimes/%.h: $(RUNTIME_LIST) $(JIT_STEPS)
	@mkdir -p $(@D)
	$(Q)for file in $(if $(filter step,$*),$(JIT_STEPS),$(RUNTIME_NAMES:%=bpf/runtime/%/$*.h)); do \
		echo "#include \"$$file\""; done > $@

$(O)/runtimes/list.h: $(RUNTIME_LIST) $(JIT_STEPS)
	@mkdir -p $(@D)
	$(Q)printf '#define %s\n' 'FOR_EACH_RUNTIME(X) $(patsubst %,X(%),$(RUNTIME_NAMES))' \
		'FOR_EACH_JIT(X) $(patsubst %,X(%),$(JIT_NAMES))' $(RUNTIME_NAMES:%=HAS_RUNTIME_%) > $@
