/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows a process's jitdump file. A function's record holds from its time until another record
 * takes its addresses. The compiler may not have flushed that other record yet, so the last record
 * for an address counts only while the code there resembles the copy in the file.
 */
#pragma once

#include "process/jit/index.h"
#include "process/memory.h"
#include "symbolize/jit/jitdump.h"

/* Starts zeroed. */
struct jit_dump {
	struct jitdump reader;
	struct jit_index index;
	u64 read_time;
	u64 next_time; /* the file is not read before this */
	u32 nr_overruns;
};

/* The object that described @address at @memory.since, or NULL. @fd is the file. */
const struct jit_object *jit_dump_find(struct jit_dump *dump, struct memory memory, int fd,
				       u64 address);
