/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A cache of small results that all CPUs share, for a walker whose working set is too large to
 * keep once for each CPU. Its map is created only if such a walker is loaded.
 *
 * It takes no lock. An entry stores a checksum of its key and value in place of the key, so an
 * entry that two CPUs have written at once is merely a miss.
 */
#pragma once

#include "bpf/runtime/interp.h"

#define MEMO_BITS 16

struct memo_entry {
	__u64 checksum;
	__u64 value[MEMO_WORDS];
};

#ifdef __bpf__
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE); /* only so that no entry straddles two cache lines */
	__uint(max_entries, 1 << MEMO_BITS);
	__type(key, __u32);
	__type(value, struct memo_entry);
} memos SEC(".maps");

static __always_inline volatile struct memo_entry *memo_entry(__u32 index)
{
	return bpf_map_lookup_elem(&memos, &index);
}
#else
static volatile struct memo_entry *memo_entry(__u32 index)
{
	static struct memo_entry memos[1 << MEMO_BITS];

	return &memos[index];
}
#endif

/* Returns a key whose entry lies @distance after that of @key, and so is cheap to read with it. */
static __always_inline __u64 memo_neighbor(__u64 key, __u64 distance)
{
	return key + (distance << (64 - MEMO_BITS));
}

/* Each word has a factor of its own, so that they cannot make up for each other. */
static __always_inline __u64 memo_checksum(__u64 key, const __u64 *value)
{
	return key + value[0] * 0x9e3779b97f4a7c15ULL + value[1] * 0xd6e8feb86659fd93ULL +
	       value[2] * 0xbf58476d1ce4e5b9ULL;
}

/*
 * Returns whether @key has an entry of @version. If so, its value is now in w->memo. Both are
 * hashes. A new version takes the place of the old, and so evicts nothing else.
 */
static __always_inline bool memo_get(struct interp_walker *w, __u64 key, __u64 version)
{
	volatile struct memo_entry *entry = memo_entry(key >> (64 - MEMO_BITS));

	if (!entry)
		return false;
	for (__u32 i = 0; i < MEMO_WORDS; i++)
		w->memo[i] = entry->value[i];
	return entry->checksum == memo_checksum(key + version, w->memo);
}

/* Leaves the value in w->memo too. */
static __always_inline void memo_put(struct interp_walker *w, __u64 key, __u64 version,
				     const __u64 *value)
{
	volatile struct memo_entry *entry = memo_entry(key >> (64 - MEMO_BITS));

	if (!entry)
		return;
	for (__u32 i = 0; i < MEMO_WORDS; i++)
		entry->value[i] = w->memo[i] = value[i];
	entry->checksum = memo_checksum(key + version, value);
}
