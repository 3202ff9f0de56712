/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The loaded BPF program and its maps. Nothing is pinned: descriptors alone keep it in the kernel,
 * so it goes when we do, however that happens.
 */
#pragma once

#include "base/error.h"
#include "bpf/abi/sample.h"
#include "source/kernel_code.h"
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
	u64 map_memory; /* without the arena's shards; 0 unless details are wanted */
	struct kernel_code new_code;
	/* By the remainder of a process's ID. */
	struct pid_slot {
		u64 remap_time;	  /* when one last mapped a file */
		u32 nr_installed; /* that may be in the processes map */
	} pid_slots[4096];
};

/* Loads the program and starts following forks. Sampling starts when events are attached to it. */
int program_init(struct program *program, const struct record_options *options, u64 cgroup,
		 struct error *error);
void program_deinit(struct program *program);

/* These may be called from any thread. */
void program_add_target(struct program *program, u32 pid);
bool program_is_target(const struct program *program, u32 pid);
/* To be called after each change to the processes or the runtimes map. */
void program_note_map_change(struct program *program);
/* Sends the next sample of @pid down the cold path, because it mapped a file at @time. */
void program_note_remap(struct program *program, u32 pid, u64 time);
bool program_remapped_since(struct program *program, u32 pid, u64 time);

/* @is_new says that the process has no entry. One that was given is to be forgotten, even on
 * failure. */
bool program_set_code(struct program *program, u32 pid, const struct process_code *code,
		      bool is_new);
void program_forget_code(struct program *program, u32 pid);

/* A sweep goes on only as far as is read from its descriptor. There may be one at a time. */
int program_start_sweep(struct program *program, struct sweep_orders orders);
bool program_read_sweep(int fd, void *buffer, size_t size);

/* The kernel's "name" or "name [module]" for an address at @time, or NULL. Valid until the next
 * call. */
const char *program_name_address(struct program *program, u64 address, u64 time);
