/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes BPF's cache of rules for generated code, whose layout is in bpf/abi/learned.h. */
#pragma once

#include "bpf/abi/learned.h"
#include "source/bpf/table_heap.h"

/* A zeroed struct is ready for use. The cache takes no memory until it gets its first rule. */
struct learned_rules {
	u32 offset;	  /* in the table heap */
	u32 nr_evictions; /* picks the way that the next one replaces */
};

/* Adds @rule, or replaces the one with its tag. Sets @published to the cache's offset. */
void learned_rules_add(struct learned_rules *cache, struct table_heap *heap, u32 *published,
		       const struct learned_rule *rule);
