/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Configures, loads and attaches the BPF program. Nothing is pinned: descriptors alone keep it in
 * the kernel, so it goes when we do, however that happens.
 */
#pragma once

#include "base/error.h"
#include "bpf/abi/sample.h"
#include "source/bpf/loader/loader.h"
#include "source/options.h"

/*
 * A sampler is a program that takes samples. There is one for events and one for the scheduler, and
 * each may have its runtimes' walkers in a second program.
 */
#define MAX_SAMPLER_SITES 4

/* One of those programs, and the slot through which it is called. */
struct sampler_site {
	const struct bpf_program *program;
	int attach_id;
	int slot_fd;
	bool is_sampler; /* and so has the steps over generated code */
	bool has_walkers;
};

struct program {
	struct bpfprof_bpf *skeleton;
	struct loader loader;
	VEC(int) fds; /* links and programs */
	struct sampler_site sites[MAX_SAMPLER_SITES];
	u32 nr_sites;
	struct globals *globals; /* shared with the running program */
	const struct settings *settings;
	int sampler_fd; /* negative if there are no samples on the CPU */
	int sweep_fd;
	int name_address_fd;
	int find_type_fd;
	int ring_fd; /* of the first ring */
	int grown_ring_fd;
	int processes_fd;
	int runtimes_fd;
	int lock_queues_fd;
	int lock_waiters_fd;
	int threads_fd;
	int heap_fd;
	int first_shard_fd;
};

/* Creates the maps. Afterwards, samplers can be loaded. */
int program_init(struct program *program, const struct record_options *options, u64 cgroup,
		 struct error *error);
void program_deinit(struct program *program);

/* Loads and attaches all but the samplers, and so starts following forks. */
int program_attach(struct program *program, const struct record_options *options,
		   struct error *error);

/* Attaches bpf/mmap_filter.h, and gives its maps. Returns false with errno set. */
bool program_attach_mmap_filter(struct program *program, int *state_fd, int *doorbell_fd);

/*
 * Loads a sampler with the code of some runtimes, given as a bit for each enum runtime_kind, and
 * puts it in the place of the last one. Any thread may call it. Returns 0 or a negative errno.
 */
int program_load_sampler(struct program *program, const struct sampler_site *site, u32 walkers,
			 u32 jit_steps);

/* Sets the message for a failure to load, and returns -@errnum. */
int program_error(struct error *error, int errnum);

/* Each CPU caches its last lookup, so call this after changing the processes or runtimes map. */
void program_note_map_change(struct program *program);

/* Has the kernel look up @address in kallsyms, and leaves the result in globals->symbol. */
bool program_name_address(struct program *program, u64 address);
