/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Configures, loads and attaches the BPF program. Nothing is pinned: descriptors alone keep it in
 * the kernel, so it goes when we do, however that happens.
 */
#pragma once

#include "base/error.h"
#include "bpf/abi/sample.h"
#include "source/options.h"

struct program {
	struct bpfprof_bpf *skeleton;
	struct globals *globals; /* shared with the running program */
	const struct settings *settings;
	int sampler_fd; /* negative if there are no samples on the CPU */
	int sweep_fd;
	int ring_fd;
	int processes_fd;
	int runtimes_fd;
	int lock_queues_fd;
	int lock_waiters_fd;
	int threads_fd;
	int heap_fd;
	int first_shard_fd;
	u64 map_memory; /* without the table heap's shards; 0 unless details are wanted */
};

/* Loads the program and starts following forks. Sampling starts when events are attached to it. */
int program_init(struct program *program, const struct record_options *options, u64 cgroup,
		 struct error *error);
void program_deinit(struct program *program);

/* Each CPU caches its last lookup, so call this after changing the processes or the runtimes map.
 */
void program_note_map_change(struct program *program);

/* Has the kernel look up @address in kallsyms, and leaves the result in globals->symbol. */
bool program_name_address(struct program *program, u64 address);
