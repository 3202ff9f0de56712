// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "bpf/abi/waits.h"
#include "bpf/bpfprof.skel.h"
#include "bpf/scratch.h"
#include "runtime/jit.h"
#include "source/bpf/table_heap.h"
#include "source/perf_events.h"

/* Processes beyond this many at once have no entry, and stay on the cold path. */
#define MAX_WARM_PROCESSES 8192

/* The assumed samples a second on one CPU, to size the ring by when they are not driven by time. */
#define EVENT_RATE 20000

/* Bounds of subsample_budget(): a low -F still sees enough waits, and a high one stays cheap. */
#define MIN_SUBSAMPLE_BUDGET 16ULL
#define MAX_SUBSAMPLE_BUDGET 256ULL

#define MIN_RING_SIZE (4 * MiB)
#define MIN_WAITS_RING_SIZE (64 * KiB) /* even if less is asked for, since some is kept free */
#define MAX_RING_SIZE (256 * MiB)

/* libbpf's messages, and with them the verifier's log, are for -v. */
static int print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	char *text __free = NULL;
	char *rest;

	if (level == LIBBPF_DEBUG || !log_enabled(LOG_DEBUG) || vasprintf(&text, format, args) < 0)
		return 0;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		log_debug("%s", line);
	return 0;
}

/* By default, room for a twentieth of a second of 1 KiB samples from every CPU. */
static u32 ring_size(const struct record_options *options)
{
	u64 per_second = (options->period ? NSEC_PER_SEC / options->period : EVENT_RATE) *
			 sysconf(_SC_NPROCESSORS_ONLN);
	u64 wanted = options->buffer_size ?:
			     min(max(per_second * KiB / 20, MIN_RING_SIZE), MAX_RING_SIZE);
	u64 size = options->mode == MODE_CPU ? (u64)sysconf(_SC_PAGESIZE) : MIN_WAITS_RING_SIZE;

	while (size < wanted)
		size *= 2;
	return size;
}

/* An ITEM_ENTRY may follow each frame, and each runtime has a first and a last item. */
static u32 max_items(const struct record_options *options)
{
	return options->interpreters ? 2 * options->max_depth + 4ULL * MAX_PROCESS_RUNTIMES : 0;
}

static enum weighing weighing_of(const struct record_options *options)
{
	if (options->event->class->is_timer)
		return WEIGH_SAMPLES;
	return options->period || options->event_period ? WEIGH_PERIOD : WEIGH_SUBSAMPLED;
}

/*
 * How many waits a CPU may sample in one window: five times the samples of a busy CPU, so that the
 * cost of waits follows -F.
 */
static u32 subsample_budget(const struct record_options *options)
{
	u64 budget = options->period ? (5ULL << SUBSAMPLE_WINDOW_BITS) / options->period : 0;

	return min(max(budget, MIN_SUBSAMPLE_BUDGET), MAX_SUBSAMPLE_BUDGET);
}

/*
 * A kernel with 52-bit addresses keeps to 48 unless mmap() is given a higher hint, as by some JITs.
 */
static u64 probe_far_bits(void)
{
	void *page = mmap((void *)(1ULL << 51), 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return 0;
	munmap(page, 1);
	return (uintptr_t)page >> 48 ? 0xfULL << 48 : 0;
}

static void configure(struct bpfprof_bpf *skeleton, const struct record_options *options,
		      u64 cgroup)
{
	struct settings *settings = &skeleton->rodata->settings;
	bool waits = options->mode != MODE_CPU;

	*settings = (struct settings){
		.cgroup = cgroup,
		.far_bits = probe_far_bits(),
		.weighing = weighing_of(options),
		.max_depth = options->max_depth,
		.sample_words =
			MAX_KERNEL_FRAMES +
			most_native_frames(options->max_depth) * WORDS(struct native_frame) +
			WORDS(struct unwind_state) + max_items(options) * WORDS(struct interp_item),
		.ring_size = ring_size(options),
		.subsample_budget = subsample_budget(options),
		.waits = waits,
		.kernel_stacks = options->kernel_stacks,
		.user_stacks = options->user_stacks,
		.interpreters = options->interpreters,
		.lines = options->lines,
		.fibers = options->timeline,
		.command_lines = options->command_lines,
		.cgroups = options->cgroups,
		.details = options->details,
		.everything = options->all,
		.idle_work = samples_idle_work(options),
		.follow_children = options->follow_children,
		.chosen_threads = options->tids.count,
	};
	skeleton->bss->globals.launched_pid = options->launched_pid;
	skeleton->bss->globals.stop_time = ~0ULL;
	skeleton->bss->globals.rate_divisor = 1;

	bpf_map__set_max_entries(skeleton->maps.scratches, libbpf_num_possible_cpus());
	bpf_map__set_value_size(skeleton->maps.scratches,
				sizeof(struct scratch) + settings->sample_words * sizeof(u64));
	bpf_map__set_max_entries(skeleton->maps.ring, settings->ring_size);
	bpf_map__set_max_entries(skeleton->maps.processes, MAX_WARM_PROCESSES);
	bpf_map__set_max_entries(skeleton->maps.runtimes, MAX_WARM_PROCESSES);
	bpf_map__set_max_entries(skeleton->maps.threads, options->tids.count ?: 1);
	bpf_program__set_autoload(skeleton->progs.on_cgroup_move, cgroup);
	bpf_program__set_autoload(skeleton->progs.on_exec, options->launched_pid || waits);
	bpf_program__set_autoload(skeleton->progs.on_sample, options->mode != MODE_OFFCPU);
	bpf_program__set_autoload(skeleton->progs.on_timer,
				  options->mode != MODE_OFFCPU && options->event->class->is_timer);
	bpf_program__set_autoload(skeleton->progs.on_softirq, settings->idle_work);
	bpf_program__set_autoload(skeleton->progs.on_softirq_exit, settings->idle_work);
	bpf_program__set_autoload(skeleton->progs.on_interrupt, settings->idle_work);
	bpf_program__set_autoload(skeleton->progs.on_interrupt_exit, settings->idle_work);
	bpf_program__set_autoload(skeleton->progs.on_switch, waits);
	bpf_program__set_autoload(skeleton->progs.on_wakeup, waits);
	bpf_program__set_autoload(skeleton->progs.sweep, waits);
	bpf_map__set_autocreate(skeleton->maps.clocks, waits);
	bpf_map__set_autocreate(skeleton->maps.lock_queues, waits);
	bpf_map__set_autocreate(skeleton->maps.lock_waiters, waits);
}

static int run(const struct bpf_program *program, u64 argument)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	return bpf_prog_test_run_opts(bpf_program__fd(program), &opts);
}

static int load_error(struct error *error, const char *step)
{
	int errnum = errno;

	return error_set(
		error, errnum, "cannot %s the BPF program: %s; %s", step, strerror(errnum),
		errnum == EPERM ?
			"it needs root outside any user namespace, and a kernel that is not locked down" :
			"-v shows what the kernel said");
}

static void log_verifier_work(const struct bpf_program *program)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (log_enabled(LOG_DEBUG) && bpf_program__autoload(program) &&
	    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
		log_debug("the verifier processed %u instructions of %s", info.verified_insns,
			  bpf_program__name(program));
}

static u64 map_memory(const struct bpf_object *object)
{
	struct bpf_map *map;
	u64 total = 0;

	bpf_object__for_each_map(map, object) {
		char text[1024], *field;

		if (read_text(text, sizeof(text), "/proc/self/fdinfo/%d", bpf_map__fd(map)) > 0 &&
		    (field = strstr(text, "memlock:")))
			total += strtoull(field + strlen("memlock:"), NULL, 10);
	}
	return total;
}

int program_init(struct program *program, const struct record_options *options, u64 cgroup,
		 struct error *error)
{
	struct bpfprof_bpf *skeleton;
	struct bpf_program *each;

	keep_freed_memory();
	libbpf_set_print(print_libbpf);
	skeleton = bpfprof_bpf__open();
	if (!skeleton)
		return load_error(error, "open");
	program->skeleton = skeleton;

	configure(skeleton, options, cgroup);
	/*
	 * The kernel wants an inner map as a template. libbpf would make one only to discard it, so
	 * the first shard serves.
	 */
	program->first_shard_fd = table_heap_new_shard();
	if (program->first_shard_fd < 0 ||
	    bpf_map__set_inner_map_fd(skeleton->maps.table_heap, program->first_shard_fd) ||
	    bpfprof_bpf__load(skeleton))
		return load_error(error, "load");
	if (run(skeleton->progs.learn_namespace, 0) || bpfprof_bpf__attach(skeleton))
		return load_error(error, "attach");

	program->map_memory = options->details ? map_memory(skeleton->obj) : 0;
	program->globals = &skeleton->bss->globals;
	program->settings = &skeleton->rodata->settings;
	program->sweep_fd = skeleton->links.sweep ? bpf_link__fd(skeleton->links.sweep) : -1;
	program->sampler_fd = bpf_program__fd(skeleton->progs.on_sample);
	program->ring_fd = bpf_map__fd(skeleton->maps.ring);
	program->processes_fd = bpf_map__fd(skeleton->maps.processes);
	program->runtimes_fd = bpf_map__fd(skeleton->maps.runtimes);
	program->lock_queues_fd = bpf_map__fd(skeleton->maps.lock_queues);
	program->lock_waiters_fd = bpf_map__fd(skeleton->maps.lock_waiters);
	program->threads_fd = bpf_map__fd(skeleton->maps.threads);
	program->heap_fd = bpf_map__fd(skeleton->maps.table_heap);
	bpf_object__for_each_program(each, skeleton->obj)
		log_verifier_work(each);
	return 0;
}

void program_deinit(struct program *program)
{
	if (program->skeleton)
		close_fd(&program->first_shard_fd);
	bpfprof_bpf__destroy(program->skeleton);
	*program = (struct program){};
}

void program_note_map_change(struct program *program)
{
	__atomic_add_fetch(&program->globals->generation, 1, __ATOMIC_SEQ_CST);
}

bool program_name_address(struct program *program, u64 address)
{
	/* An address that has no name is printed as a number, which is not ours to show. */
	return !run(program->skeleton->progs.name_address, address) &&
	       !has_prefix(program->globals->symbol, "0x");
}
