/* SPDX-License-Identifier: BSD-2-Clause */
/* Two ways to a snapshot of a target's threads. */
#pragma once

#include "base/error.h"
#include "profile/snapshot.h"
#include "source/options.h"

/* With whole stacks. Like any reader of a process's files and mappings, it can be made to wait. */
int snapshot_take(snapshot *threads, struct profile *profile, const struct record_options *options,
		  struct error *error);

/* From /proc, with kernel stacks only and no descendants. It takes no lock of the target's memory.
 */
void snapshot_from_procfs(snapshot *threads, struct profile *profile,
			  const struct record_options *options);
