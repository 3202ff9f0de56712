/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The JIT objects of one process and one origin, by address and time. Compilers reuse addresses, so
 * an object stays for a while after it has gone, for the samples that are still to be replayed.
 */
#pragma once

#include "base/u64map.h"
#include "symbolize/jit/object.h"

#define STILL_THERE (~0ULL)

struct jit_entry {
	struct jit_object object;
	u64 since, until;	   /* it was not there before the first, nor from the second on */
	u64 first_seen, last_seen; /* it was there at both times */
	/* These are for the origin's own use. */
	struct range source; /* what it was read from */
	u64 hash;
	u64 check_time;
};

typedef VEC(struct jit_entry *) jit_entry_list;

/* A zeroed index is empty. */
struct jit_index {
	jit_entry_list entries; /* oldest first */
	struct u64map buckets;	/* each a jit_entry_list, by the high bits of an address */
	size_t memory;
	bool is_full; /* it has refused an entry, and now finds none */
};

/* Takes over the object in @entry. Returns the index's copy, or NULL if it is full. */
struct jit_entry *jit_index_add(struct jit_index *index, struct jit_entry entry);

/* Ends, at @time, the entries that are still there and that overlap @code. */
void jit_index_displace(struct jit_index *index, struct range code, u64 time);

/* Returns NULL unless exactly one entry may have described @address at @time. */
struct jit_entry *jit_index_find(const struct jit_index *index, u64 address, u64 time);

/* Frees the entries that had gone by @time, if they are enough to be worth it. */
void jit_index_prune(struct jit_index *index, u64 time);

void jit_index_deinit(struct jit_index *index);
