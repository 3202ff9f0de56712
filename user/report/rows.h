/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Which row of a table a node of an upright call tree counts in. The terminal's tables and the
 * page's all follow these rules.
 */
#pragma once

#include "report/traits.h"

#define NO_LABEL (~0U)

/* A function, or a call as in "victim > pthread_mutex_lock". */
struct row {
	u32 caller; /* a label, or NO_LABEL */
	u32 label;
};

struct row_finder {
	const struct call_tree *tree;
	const struct traits *traits; /* by label */
};

/*
 * The row of the node's own label. A runtime's native functions go with the interpreted function
 * above them, and so do the unnamed frames that they call. Other unnamed frames go with their
 * nearest named caller, unless that is internal to the system.
 */
struct row node_row(const struct row_finder *finder, u32 node);

/*
 * The row that gets the node's self weight, which is its own row except in these cases:
 *
 *   - A runtime's plumbing counts for the interpreted function above it.
 *   - A wait counts for the call that waited: the innermost function that is most likely the
 *     reader's own, and what it called.
 *   - A thread that was preempted, or that wants an interpreter's lock, counts where it would run.
 *
 * A stack without frames counts for its process or thread, or has NO_LABEL if the tree has neither.
 */
struct row self_row(const struct row_finder *finder, u32 node);
