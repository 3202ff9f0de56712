/* SPDX-License-Identifier: BSD-2-Clause */
/* Two ways to take a snapshot of a target's threads. */
#pragma once

#include "base/error.h"
#include "profile/snapshot.h"
#include "source/options.h"

/* Samples whole stacks. Like any reader of a process's files and mappings, it can block. */
int snapshot_take(snapshot *threads, struct profile *profile, const struct record_options *options,
		  struct error *error);

/*
 * Reads /proc, so it has only kernel stacks, and no descendants. It does not take the target's mmap
 * lock.
 */
void snapshot_from_procfs(snapshot *threads, struct profile *profile,
			  const struct record_options *options);
