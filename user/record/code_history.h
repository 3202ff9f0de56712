/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The history of a process's generated code, in small blocks around the addresses that were asked
 * about. It tells whether the same function was at an address at two moments.
 *
 * A block gets a new version when it is read and has changed. Versions are numbered from 1 in the
 * order in which they were seen. Version 0 stands for code that could not be read, and matches any
 * other.
 */
#pragma once

#include "base/u64map.h"
#include "base/vec.h"
#include "symbolize/range.h"

#define CODE_BLOCK_SIZE 64

struct code_version {
	u64 address;
	u64 first_seen, last_seen;
	u32 older; /* the block's version before this one, or 0 */
	u8 bytes[CODE_BLOCK_SIZE];
};

/* Zero it and set @pid before use. */
struct code_history {
	u32 pid;
	struct u64map newest; /* each block's version, by its address */
	VEC(struct code_version) versions;
};

void code_history_deinit(struct code_history *history);

bool code_history_is_half_full(const struct code_history *history);

/*
 * Reads the block that holds @address, unless that has been done since @time. Returns false if the
 * block has changed and there is no room for another version.
 */
bool code_history_read(struct code_history *history, u64 address, u64 time);

/* The same for many @addresses, which it sorts, so that each page is copied once. */
void code_history_read_all(struct code_history *history, u64 *addresses, size_t count, u64 time);

/* The version at the first reading after @time, or else the last. */
u32 code_version_after(const struct code_history *history, u64 address, u64 time);

/* The version at the last reading before @time, or else the first. */
u32 code_version_before(const struct code_history *history, u64 address, u64 time);

bool code_was_seen_by(const struct code_history *history, u32 version, u64 time);

/* Whether the part in @function was replaced, and not just patched, between two versions. */
bool code_was_replaced(const struct code_history *history, u32 from, u32 to, struct range function);
