// SPDX-License-Identifier: BSD-2-Clause
/* The source that walks stacks in the kernel: the BPF program, and the threads that serve it. */
#include "source/source.h"

#include <bpf/bpf.h>

#include "base/clock.h"
#include "source/bpf/learned_rules.h"
#include "source/bpf/ring_reader.h"
#include "source/bpf/runtime_map.h"
#include "source/bpf/sweeper.h"
#include "source/bpf/unwind_maps.h"

/* The samples a second, from all CPUs, that the one replay thread is trusted to keep up with. */
#define MAX_SAMPLE_RATE 20000
#define MAX_RATE_DIVISOR 256
#define RATE_DIVISOR_INTERVAL (90 * NSEC_PER_MSEC)

struct bpf_source {
	struct source base;
	struct program program;
	struct samplers samplers;
	struct mmap_filter mmap_filter;
	struct unwind_maps unwind_maps;
	struct learned_rules learned_rules;
	struct runtime_map runtime_map;
	struct ring_reader ring_reader;
	struct sweeper *sweeper; /* NULL unless waits are being timed */
	u64 map_memory;		 /* without the table heap's shards; 0 unless details are wanted */
	u32 first_ring_size;
	u64 divisor_time;  /* when the rate divisor was last adjusted */
	u64 divisor_taken; /* the number of samples by then */
};

static struct bpf_source *to_bpf(const struct source *source)
{
	return (struct bpf_source *)source;
}

static int bpf_open(struct source *source, u64 cgroup, struct error *error)
{
	struct bpf_source *bpf = to_bpf(source);
	int err = program_init(&bpf->program, source->options, cgroup, error);

	if (err)
		return err;
	vec_for_each(tid, &source->options->tids)
		if (bpf_map_update_elem(bpf->program.threads_fd, tid, &(u8){ 1 }, BPF_ANY))
			return error_from_errno(error, "cannot select thread %u", *tid);
	bpf->first_ring_size = bpf->program.globals->ring_size;
	source->launched_pid = &bpf->program.globals->launched_pid;
	samplers_init(&bpf->samplers, &bpf->program, source->options);
	unwind_maps_init(&bpf->unwind_maps, &bpf->program, &bpf->mmap_filter);
	runtime_map_init(&bpf->runtime_map, &bpf->samplers);

	/*
	 * The runtimes of a command or of given tasks have been foreseen, so the samplers can load
	 * meanwhile. Attaching waits for an RCU grace period if a tracepoint has just been turned
	 * off.
	 */
	if (!source->options->all && !cgroup && samplers_start(&bpf->samplers, error))
		return -EAGAIN;
	/* A poller that is to be quick must hear of each new process at once. */
	if (source->options->all && !(source->options->memory && source->options->memory_interval))
		mmap_filter_init(&bpf->mmap_filter, &bpf->program);
	return program_attach(&bpf->program, source->options, error) ?:
		       ring_reader_init(&bpf->ring_reader, source, &bpf->program, &bpf->mmap_filter,
					error);
}

static void bpf_close(struct source *source)
{
	struct bpf_source *bpf = to_bpf(source);

	ring_reader_deinit(&bpf->ring_reader);
	samplers_deinit(&bpf->samplers);
	runtime_map_deinit(&bpf->runtime_map);
	unwind_maps_deinit(&bpf->unwind_maps);
	mmap_filter_deinit(&bpf->mmap_filter);
	program_deinit(&bpf->program);
}

static u64 *target_word(const struct source *source, u32 pid)
{
	return &to_bpf(source)->program.globals->targets[pid % MAX_PIDS / 64];
}

static void add_target(struct source *source, u32 pid)
{
	__atomic_fetch_or(target_word(source, pid), 1ULL << pid % 64, __ATOMIC_SEQ_CST);
}

/* The records of a started command's exec come before its bit is set. */
static bool is_target(const struct source *source, u32 pid)
{
	return pid && (source->options->all ||
		       pid == __atomic_load_n(source->launched_pid, __ATOMIC_ACQUIRE) ||
		       __atomic_load_n(target_word(source, pid), __ATOMIC_RELAXED) >> pid % 64 & 1);
}

static int bpf_prepare(struct source *source, struct error *error)
{
	struct bpf_source *bpf = to_bpf(source);
	int err = samplers_start(&bpf->samplers, error);

	if (err)
		return err;
	/* This mostly sleeps, and so is done while the verifier works. */
	table_heap_grow(&bpf->unwind_maps.table_heap);
	err = samplers_wait(&bpf->samplers, error);
	if (source->options->details)
		bpf->map_memory = loader_map_memory(&bpf->program.loader);
	return err;
}

static int bpf_start(struct source *source, u64 start, u64 stop, struct error *error)
{
	struct bpf_source *bpf = to_bpf(source);

	__atomic_store_n(&bpf->program.globals->stop_time, stop, __ATOMIC_RELAXED);
	ring_reader_start_sampling(&bpf->ring_reader);
	if (source->options->mode == MODE_CPU)
		return 0;
	__atomic_store_n(&bpf->program.globals->start_time, start, __ATOMIC_SEQ_CST);
	bpf->sweeper = sweeper_new(&bpf->program, &bpf->ring_reader, error);
	return bpf->sweeper ? 0 : -EAGAIN;
}

/* Each CPU has a budget for sampling waits, but one thread has to keep up with them all. */
static void adjust_rate_divisor(struct bpf_source *bpf)
{
	struct globals *globals = bpf->program.globals;
	u64 now = now_ns(), taken = read_once(globals->samples_taken), rate;

	if (now < bpf->divisor_time + RATE_DIVISOR_INTERVAL)
		return;
	rate = (taken - bpf->divisor_taken) * NSEC_PER_SEC / (now - bpf->divisor_time);
	if (rate > MAX_SAMPLE_RATE && globals->rate_divisor < MAX_RATE_DIVISOR)
		globals->rate_divisor *= 2;
	else if (rate < MAX_SAMPLE_RATE / 3 && globals->rate_divisor > 1)
		globals->rate_divisor /= 2;
	bpf->divisor_time = now;
	bpf->divisor_taken = taken;
}

static void bpf_poll(struct source *source, struct batch *batch)
{
	if (to_bpf(source)->sweeper)
		adjust_rate_divisor(to_bpf(source));
	ring_reader_take(&to_bpf(source)->ring_reader, batch);
}

static void bpf_hurry(struct source *source)
{
	ring_reader_hurry(&to_bpf(source)->ring_reader);
}

static bool bpf_stop(struct source *source, u64 time)
{
	struct bpf_source *bpf = to_bpf(source);

	if (!bpf->ring_reader.running)
		return true;
	__atomic_store_n(&bpf->program.globals->stop_time, time, __ATOMIC_RELAXED);
	if (bpf->sweeper && !sweeper_stop(bpf->sweeper))
		return false;
	bpf->sweeper = NULL;
	ring_reader_stop(&bpf->ring_reader);
	return true;
}

static u64 grown_ring_size(const struct bpf_source *bpf)
{
	u32 size = read_once(bpf->program.globals->ring_size);

	return size == bpf->first_ring_size ? 0 : size;
}

static struct source_statistics bpf_statistics(const struct source *source)
{
	const struct bpf_source *bpf = to_bpf(source);
	const struct globals *globals = bpf->program.globals;

	return (struct source_statistics){
		.taken = read_once(globals->samples_taken),
		.lost = read_once(globals->samples_lost),
		.skipped = read_once(globals->samples_skipped),
		.notes_lost = read_once(globals->notes_lost),
		.kernel_time = read_once(globals->run_time),
		.kernel_memory = bpf->map_memory + grown_ring_size(bpf) +
				 (u64)bpf->unwind_maps.table_heap.nr_shards * HEAP_SHARD_SIZE,
	};
}

static bool name_kernel_address(struct source *source, u64 address, char name[MAX_SYMBOL_SIZE])
{
	struct program *program = &to_bpf(source)->program;

	return program_name_address(program, address) &&
	       memcpy(name, program->globals->symbol, MAX_SYMBOL_SIZE);
}

static void note_mapping(struct source *source, u32 pid, const struct mapping *mapping)
{
	/* BPF notices when the amount of code changes, but not one library in another's place. */
	if (mapping->file)
		unwind_maps_note_remap(&to_bpf(source)->unwind_maps, pid, mapping->since);
	mmap_filter_note(&to_bpf(source)->mmap_filter, mapping);
	runtime_map_add(&to_bpf(source)->runtime_map, pid, mapping);
}

/* Under -a the map is large, and a lookup at each exit would be a twentieth of the cost. */
static void note_exit(struct source *source, u32 pid, u64 time)
{
	if (!source->options->all)
		runtime_map_note_exit(&to_bpf(source)->runtime_map, pid, time);
}

static void note_sideband(struct source *source)
{
	inspector_retry(&to_bpf(source)->runtime_map.inspector);
}

static void note_cold_sample(struct source *source, struct process *process,
			     const struct sample *sample)
{
	if (to_bpf(source)->ring_reader.running)
		unwind_maps_install(&to_bpf(source)->unwind_maps, process, sample);
}

static void note_rule(struct source *source, const struct learned_rule *rule)
{
	struct bpf_source *bpf = to_bpf(source);

	if (bpf->ring_reader.running)
		learned_rules_add(&bpf->learned_rules, &bpf->unwind_maps.table_heap,
				  &bpf->program.globals->learned_rules, rule);
}

static void note_runtimes(struct source *source, const struct process *process, u64 time)
{
	runtime_map_update(&to_bpf(source)->runtime_map, process, time);
}

static void resend_code(struct source *source)
{
	__atomic_add_fetch(&to_bpf(source)->program.globals->code_epoch, 1, __ATOMIC_RELAXED);
}

const struct source_ops bpf_source = {
	.open = bpf_open,
	.size = sizeof(struct bpf_source),
	.close = bpf_close,
	.add_target = add_target,
	.is_target = is_target,
	.prepare = bpf_prepare,
	.start = bpf_start,
	.poll = bpf_poll,
	.hurry = bpf_hurry,
	.stop = bpf_stop,
	.statistics = bpf_statistics,
	.name_kernel_address = name_kernel_address,
	.note_mapping = note_mapping,
	.note_exit = note_exit,
	.note_sideband = note_sideband,
	.note_cold_sample = note_cold_sample,
	.note_rule = note_rule,
	.note_runtimes = note_runtimes,
	.resend_code = resend_code,
};
