# SPDX-License-Identifier: BSD-2-Clause
# The headers through which shared code reaches the runtimes without naming any.

JIT_NAMES := $(foreach name,$(RUNTIME_NAMES),$(if $(wildcard bpf/runtime/$(name)/step.h),$(name)))

# Each includes the header of the same name from every runtime that has one.
$(O)/runtimes/%.h: $(RUNTIME_LIST)
	@mkdir -p $(@D)
	$(Q)for file in $(wildcard $(RUNTIME_NAMES:%=bpf/runtime/%/$*.h)); do \
		echo "#include \"$$file\""; done > $@

$(O)/runtimes/list.h: $(RUNTIME_LIST)
	@mkdir -p $(@D)
	$(Q)printf '#define %s\n' 'FOR_EACH_RUNTIME(X) $(patsubst %,X(%),$(RUNTIME_NAMES))' \
		'FOR_EACH_JIT(X) $(patsubst %,X(%),$(JIT_NAMES))' $(RUNTIME_NAMES:%=HAS_RUNTIME_%) > $@
