// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/program.h"

#include <bpf/bpf.h>
#include <linux/btf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "bpf/abi/waits.h"
#include "bpf/bpfprof.skel.h"
#include "bpf/scratch.h"
#include "frame.h"
#include "runtime/jit.h"
#include "source/bpf/table_heap.h"
#include "source/perf_events.h"
#include "source/requirements.h"

/* Processes beyond this many at once have no entry, and stay on the cold path. */
#define MAX_WARM_PROCESSES 8192

/* How many processes of a command, or of a few given ones, may run an interpreter at once. */
#define MAX_FAMILY_INTERPRETERS 1024
/* An LRU map lets each CPU keep this many free elements to itself. */
#define LRU_SPARES_PER_CPU 128

/* The assumed samples a second on one CPU, to size the ring by when they are not driven by time. */
#define EVENT_RATE 20000

/* Bounds of subsample_budget(): a low -F still sees enough waits, and a high one stays cheap. */
#define MIN_SUBSAMPLE_BUDGET 16ULL
#define MAX_SUBSAMPLE_BUDGET 256ULL

/* A whole cold stack must fit into the three quarters that stack copies may take. */
#define MIN_RING_SIZE (2ULL * MAX_COLD_STACK)
#define LEAST_WAITS_RING_SIZE (64 * KiB) /* even if less is asked for, since some is kept free */
#define MAX_RING_SIZE (256 * MiB)

/* libbpf's messages are for -v. */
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
	u64 size = options->mode != MODE_CPU ? LEAST_WAITS_RING_SIZE : (u64)sysconf(_SC_PAGESIZE);

	while (size < wanted)
		size *= 2;
	return size;
}

/* An ITEM_ENTRY may follow each frame, and each runtime has a first and a last item. */
static u32 item_words(const struct record_options *options)
{
	return (2 * options->max_depth + 4ULL * MAX_PROCESS_RUNTIMES) * WORDS(struct interp_item);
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

static void choose_settings(struct settings *settings, const struct record_options *options,
			    u64 cgroup)
{
	*settings = (struct settings){
		.cgroup = cgroup,
		.far_bits = probe_far_bits(),
		.weighing = weighing_of(options),
		.max_depth = options->max_depth,
		.sample_words =
			MAX_KERNEL_FRAMES +
			most_native_frames(options->max_depth) * WORDS(struct native_frame) +
			WORDS(struct unwind_state) + item_words(options),
		.item_words = item_words(options),
		.subsample_budget = subsample_budget(options),
		.waits = options->mode != MODE_CPU,
		.kernel_stacks = options->kernel_stacks,
		.user_stacks = options->user_stacks,
		.lines = options->lines,
		.fibers = options->timeline,
		.thread_names = options->thread_names,
		.command_lines = options->command_lines,
		.cgroups = options->cgroups,
		.details = options->details,
		.everything = options->all,
		.idle_work = samples_idle_work(options),
		.follow_children = options->follow_children,
		.chosen_threads = options->tids.count,
		.walkers_apart =
			running_release() >= KERNEL_RELEASE(6, 0, 0) && ARCH_TAIL_CALLS_RETURN,
		.direct_calls = running_release() >= KERNEL_RELEASE(6, 7, 0),
	};
	/* The sweeper walks in user space, where every walker is at hand. */
	memset(settings->walkers, true, sizeof(settings->walkers));
}

static void size_maps(struct bpfprof_bpf *skeleton, const struct record_options *options)
{
	const struct settings *settings = &skeleton->rodata->settings;
	u32 interpreters = settings->everything || settings->cgroup ? MAX_WARM_PROCESSES :
								      MAX_FAMILY_INTERPRETERS;
	u32 nr_cpus = libbpf_num_possible_cpus();

	bpf_map__set_max_entries(skeleton->maps.scratches, nr_cpus);
	bpf_map__set_value_size(skeleton->maps.scratches, scratch_size(settings->sample_words));
	bpf_map__set_max_entries(skeleton->maps.first_ring, ring_size(options));
	bpf_map__set_max_entries(skeleton->maps.doorbell, sysconf(_SC_PAGESIZE));
	bpf_map__set_max_entries(skeleton->maps.processes, MAX_WARM_PROCESSES);
	/* Before Linux 6.1, a perf_event program may use a hash map only if it is preallocated. */
	if (running_release() >= KERNEL_RELEASE(6, 1, 0))
		bpf_map__set_map_flags(skeleton->maps.processes, BPF_F_NO_PREALLOC);
	bpf_map__set_max_entries(skeleton->maps.runtimes,
				 interpreters + LRU_SPARES_PER_CPU * nr_cpus);
	bpf_map__set_max_entries(skeleton->maps.threads, options->tids.count ?: 1);
}

/* Returns what the program returns, or -1 with errno set. */
static int run(int fd, u64 argument)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	if (fd < 0 || bpf_prog_test_run_opts(fd, &opts))
		return -1;
	if ((int)opts.retval < 0)
		errno = -(int)opts.retval;
	return max((int)opts.retval, -1);
}

int program_error(struct error *error, int errnum)
{
	const char *remedy = errno_remedy(errnum);

	if (errnum == EPERM)
		remedy =
			"; it needs root outside any user namespace, and a kernel that is not locked down";
	return error_set(error, errnum, "cannot load the BPF program: %s%s", strerror(errnum),
			 *remedy ? remedy : "; -v shows what the kernel said");
}

static int load(struct program *program, const struct bpf_program *which, u32 attach_id)
{
	return loader_load(&program->loader, which, program->skeleton->rodata, attach_id);
}

/* Closes @fd along with @program, and returns it. */
static int keep(struct program *program, int fd)
{
	if (fd >= 0)
		vec_push(&program->fds, fd);
	return fd;
}

/* The name of a section is the kind of program, a slash, and the hook. */
static const char *hook_of(const struct bpf_program *which)
{
	return strchr(bpf_program__section_name(which), '/') + 1;
}

/* Returns the ID of the hook's type in the kernel's BTF, or 0 if the program needs none. */
static int find_hook(struct program *program, const struct bpf_program *which)
{
	enum bpf_attach_type type = bpf_program__expected_attach_type(which);
	const char *prefix = type == BPF_TRACE_ITER   ? "bpf_iter_" :
			     type == BPF_TRACE_RAW_TP ? "btf_trace_" :
							"";

	if (bpf_program__type(which) != BPF_PROG_TYPE_TRACING)
		return 0;
	/* A search takes a millisecond, and a stub has the hook of its sampler. */
	for (u32 i = 0; i < program->nr_sites; i++)
		if (!strcmp(bpf_program__section_name(program->sites[i].program),
			    bpf_program__section_name(which)))
			return program->sites[i].attach_id;
	snprintf(program->globals->symbol, MAX_SYMBOL_SIZE, "%s%s", prefix, hook_of(which));
	return run(program->find_type_fd,
		   type == BPF_TRACE_RAW_TP ? BTF_KIND_TYPEDEF : BTF_KIND_FUNC);
}

/* Returns the descriptor of the link. */
static int create_link(struct program *program, const struct bpf_program *which)
{
	int attach_id = find_hook(program, which);
	int fd __close = attach_id < 0 ? -1 : load(program, which, attach_id);

	if (fd < 0)
		return -1;
	if (bpf_program__expected_attach_type(which) == BPF_TRACE_ITER)
		return keep(program, bpf_link_create(fd, 0, BPF_TRACE_ITER, NULL));
	return keep(program, bpf_raw_tracepoint_open(attach_id ? NULL : hook_of(which), fd));
}

static bool attach(struct program *program, const struct bpf_program *which)
{
	return create_link(program, which) >= 0;
}

static bool get_map(struct program *program, const struct bpf_map *map, int *fd)
{
	*fd = loader_map_fd(&program->loader, map);
	return *fd >= 0;
}

static bool create_maps(struct program *program)
{
	const __auto_type maps = &program->skeleton->maps;

	/* A map of maps needs a template for its inner maps, and the first one serves. */
	program->first_shard_fd = keep(program, table_heap_new_shard());
	if (program->first_shard_fd < 0 || !get_map(program, maps->first_ring, &program->ring_fd))
		return false;
	loader_set_template(&program->loader, maps->table_heap, program->first_shard_fd);
	loader_set_template(&program->loader, maps->grown_ring, program->ring_fd);
	return !loader_share_bss(&program->loader) &&
	       get_map(program, maps->table_heap, &program->heap_fd) &&
	       get_map(program, maps->grown_ring, &program->grown_ring_fd) &&
	       get_map(program, maps->processes, &program->processes_fd) &&
	       get_map(program, maps->runtimes, &program->runtimes_fd) &&
	       get_map(program, maps->threads, &program->threads_fd);
}

static bool load_helpers(struct program *program)
{
	const __auto_type progs = &program->skeleton->progs;
	int fd __close = load(program, progs->learn_namespace, 0);

	return !run(fd, 0) &&
	       (program->name_address_fd = keep(program, load(program, progs->name_address, 0))) >=
		       0 &&
	       (program->find_type_fd = keep(program, load(program, progs->find_type, 0))) >= 0;
}

static bool add_site(struct program *program, struct sampler_site site, const struct bpf_map *slot)
{
	program->sites[program->nr_sites] = site;
	return get_map(program, slot, &program->sites[program->nr_sites++].slot_fd);
}

static bool add_sampler(struct program *program, const struct bpf_program *sampler,
			const struct bpf_map *sampler_slot, const struct bpf_program *walkers,
			const struct bpf_map *walkers_slot)
{
	bool is_apart = program->settings->walkers_apart;
	struct sampler_site site = { .program = sampler,
				     .attach_id = find_hook(program, sampler),
				     .is_sampler = true,
				     .has_walkers = !is_apart };

	if (site.attach_id < 0 || !add_site(program, site, sampler_slot))
		return false;
	site = (struct sampler_site){ walkers, site.attach_id, .has_walkers = true };
	return !is_apart || add_site(program, site, walkers_slot);
}

static bool add_samplers(struct program *program, enum profile_mode mode)
{
	const __auto_type progs = &program->skeleton->progs;
	const __auto_type maps = &program->skeleton->maps;

	return (mode == MODE_OFFCPU || add_sampler(program, progs->on_sample, maps->on_sample_slot,
						   progs->walk_sample, maps->walk_sample_slot)) &&
	       (mode == MODE_CPU || add_sampler(program, progs->on_switch, maps->on_switch_slot,
						progs->walk_switch, maps->walk_switch_slot));
}

static bool attach_for_samples(struct program *program, const struct record_options *options)
{
	const __auto_type progs = &program->skeleton->progs;

	program->sampler_fd = keep(program, load(program, progs->enter_sample, 0));
	if (program->sampler_fd < 0 ||
	    (options->event->class->is_timer && !attach(program, progs->on_timer)))
		return false;
	return !program->settings->idle_work ||
	       (attach(program, progs->on_softirq_exit) && attach(program, progs->on_softirq) &&
		attach(program, progs->on_interrupt_exit) && attach(program, progs->on_interrupt));
}

static bool attach_for_waits(struct program *program)
{
	const __auto_type progs = &program->skeleton->progs;
	const __auto_type maps = &program->skeleton->maps;

	program->sweep_fd = create_link(program, progs->sweep);
	return program->sweep_fd >= 0 && attach(program, progs->enter_switch) &&
	       attach(program, progs->on_wakeup) &&
	       get_map(program, maps->lock_queues, &program->lock_queues_fd) &&
	       get_map(program, maps->lock_waiters, &program->lock_waiters_fd);
}

int program_attach(struct program *program, const struct record_options *options,
		   struct error *error)
{
	const __auto_type progs = &program->skeleton->progs;
	const struct settings *settings = program->settings;

	if ((!settings->waits || attach_for_waits(program)) &&
	    (options->mode == MODE_OFFCPU || attach_for_samples(program, options)) &&
	    attach(program, progs->on_fork) &&
	    (!(options->launched_pid || settings->waits) || attach(program, progs->on_exec)) &&
	    (!settings->cgroup || attach(program, progs->on_cgroup_move)))
		return 0;
	return program_error(error, errno);
}

bool program_attach_mmap_filter(struct program *program, int *state_fd, int *doorbell_fd)
{
	const __auto_type maps = &program->skeleton->maps;

	return attach(program, program->skeleton->progs.on_mmap) &&
	       get_map(program, maps->mmap_filter, state_fd) &&
	       get_map(program, maps->doorbell, doorbell_fd);
}

/* The object's image is most of a megabyte of the executable, and is not read again once linked. */
static void release_image(const void *image, size_t size)
{
	uintptr_t mask = sysconf(_SC_PAGESIZE) - 1, start = ((uintptr_t)image + mask) & ~mask;

	madvise((void *)start, (((uintptr_t)image + size) & ~mask) - start, MADV_DONTNEED);
}

int program_init(struct program *program, const struct record_options *options, u64 cgroup,
		 struct error *error)
{
	struct bpfprof_bpf *skeleton;
	const void *image;
	size_t size;

	*program = (struct program){ .sampler_fd = -1 };
	libbpf_set_print(print_libbpf);
	skeleton = program->skeleton = bpfprof_bpf__open();
	if (!skeleton)
		return program_error(error, errno);
	program->globals = &skeleton->bss->globals;
	program->settings = &skeleton->rodata->settings;
	choose_settings(&skeleton->rodata->settings, options, cgroup);
	size_maps(skeleton, options);

	image = bpfprof_bpf__elf_bytes(&size);
	if (loader_init(&program->loader, skeleton->obj, image, size) || !create_maps(program))
		return program_error(error, errno);
	release_image(image, size);
	program->globals->launched_pid = options->launched_pid;
	program->globals->stop_time = ~0ULL;
	program->globals->rate_divisor = 1;
	program->globals->ring_size = bpf_map__max_entries(skeleton->maps.first_ring);
	return load_helpers(program) && add_samplers(program, options->mode) ?
		       0 :
		       program_error(error, errno);
}

void program_deinit(struct program *program)
{
	vec_for_each(fd, &program->fds)
		close_fd(fd);
	vec_deinit(&program->fds);
	loader_deinit(&program->loader);
	bpfprof_bpf__destroy(program->skeleton);
	*program = (struct program){};
}

int program_load_sampler(struct program *program, const struct sampler_site *site, u32 walkers,
			 u32 jit_steps)
{
	const struct bpfprof_bpf *skeleton = program->skeleton;
	size_t start = (const char *)program->settings - (const char *)skeleton->rodata;
	char *rodata __free = xmemdup(skeleton->rodata, bpf_map__value_size(skeleton->maps.rodata));
	struct settings *settings = (struct settings *)(rodata + start);
	int fd __close = -1;

	for (u32 kind = 0; kind < NR_RUNTIME_KINDS; kind++) {
		settings->walkers[kind] = walkers >> kind & 1;
		settings->jit_steps[kind] = jit_steps >> kind & 1;
	}
	settings->bridges = HAS_JIT_RULES && jit_steps & bridging_kinds();
	fd = loader_load(&program->loader, site->program, rodata, site->attach_id);
	return fd < 0 || bpf_map_update_elem(site->slot_fd, &(u32){ 0 }, &fd, BPF_ANY) ? -errno : 0;
}

void program_note_map_change(struct program *program)
{
	__atomic_add_fetch(&program->globals->generation, 1, __ATOMIC_SEQ_CST);
}

bool program_name_address(struct program *program, u64 address)
{
	/* An address that has no name is printed as a number, which is not ours to show. */
	return !run(program->name_address_fd, address) &&
	       !has_prefix(program->globals->symbol, "0x");
}
