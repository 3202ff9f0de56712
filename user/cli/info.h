/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof info: what a file holds, and what it cost, for people or as JSON. */
#pragma once

#include "cli/options/options.h"

#include "report/inventory.h"

struct info {
	struct input input;
	struct profile profile;
	struct inventory inventory;
	bool was_sampled; /* false for folded text and what was made from it: no statistics */
	u64 nr_samples;
	u64 weight;
	u64 memory;	/* in bytes, with every single sample */
	char start[40]; /* as in RFC 3339, or empty */
};

/* Returns an exit status. */
int run_info(struct options *options);

void print_info_json(const struct info *info);
