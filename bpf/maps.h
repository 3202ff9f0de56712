/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The program's maps and global data. User space sets the sizes that are not given here. */
#pragma once

#include "bpf/kernel.h"
#include "bpf/scratch.h"

const volatile struct settings settings;
struct globals globals;

/*
 * A struct scratch for each CPU. This is a plain array, since a per-CPU value holds only 32 KiB.
 * Nothing maps it, but only a mappable array starts on a cache line.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
} scratches SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} first_ring SEC(".maps");

/* Empty until user space replaces a ring that has proved too small. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(
		values, struct { __uint(type, BPF_MAP_TYPE_RINGBUF); });
} grown_ring SEC(".maps");

static __always_inline void *current_ring(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&grown_ring, &zero) ?: (void *)&first_ring;
}

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, struct process_code);
} processes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, __u32);
	__type(value, struct process_runtimes);
} runtimes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u8);
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, HEAP_MAX_SHARDS);
	__type(key, __u32);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_ARRAY);
			__uint(map_flags, BPF_F_MMAPABLE);
			__uint(max_entries, 1);
			__uint(key_size, sizeof(__u32));
			__uint(value_size, HEAP_SHARD_SIZE);
		});
} table_heap SEC(".maps");

/*
 * The programs that walk stacks are loaded again when a new runtime is met. So each is reached by a
 * tail call through one of these slots, and an update replaces it without missing an event. What is
 * attached is a stub that calls no functions: ppc64le allows no tail call from a program that does.
 */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} on_sample_slot SEC(".maps"), on_switch_slot SEC(".maps"), walk_sample_slot SEC(".maps"),
	walk_switch_slot SEC(".maps");

/*
 * Tail-calls the program in @slot, if there is one.
 *
 * If the verifier knows the key, x86-64 patches a direct jump into the caller. Before Linux 6.7, an
 * update of the slot can miss a caller that is just being loaded, and the next update then hits a
 * BUG_ON() in prog_array_map_poke_run(). A key that is read from memory rules out the patching.
 */
static __always_inline void call_slot(void *ctx, void *slot)
{
	static volatile __u32 unknown_zero;

	bpf_tail_call(ctx, slot, settings.direct_calls ? 0 : unknown_zero);
}
