# SPDX-License-Identifier: BSD-2-Clause

.PHONY: demo
demo: $(O)/bpfprof ## Profile Python and draw a flame graph, as root
	$(Q)mk/demo $(O)
