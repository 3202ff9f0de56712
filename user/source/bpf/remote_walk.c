// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/remote_walk.h"

#include <bpf/bpf.h>
#include <stdint.h>

#include "base/clock.h"
#include "bpf/scratch.h"
#include "source/bpf/lock_queue.h"

static struct remote_walk *current;

/* Stand-ins for what the walkers use in the BPF program. */
#define settings (*current->program->settings)
#define globals (*current->program->globals)
#define __noinline static __attribute__((unused))

#define bpf_ringbuf_output(ring, record, size, flags) (batch_add(&current->output, record, size), 0)

#define bpf_loop(count, callback, context, flags)                \
	do {                                                     \
		for (u32 round_ = 0; round_ < (count); round_++) \
			if (callback(round_, context))           \
				break;                           \
	} while (0)

static long bpf_probe_read_user(void *buffer, u32 size, const void *address)
{
	if (memory_read(current->memory, buffer, size, (uintptr_t)address))
		return 0;
	memset(buffer, 0, size);
	return -EFAULT;
}

static long bpf_probe_read_user_str(void *buffer, u32 size, const void *address)
{
	char *text __free =
		size ? memory_read_string(current->memory, (uintptr_t)address, size - 1) : NULL;

	return text ? stpcpy(buffer, text) + 1 - (char *)buffer : -EFAULT;
}

#include "bpf/arguments.h"
#include "bpf/runtime/dispatch.h"
#include "bpf/unwind/go_thread.h"

void remote_walk_deinit(struct remote_walk *walk)
{
	batch_deinit(&walk->output);
	free(walk->scratch);
}

/* An untouched page must stay so, or later cold samples would copy megabytes of zeros. */
static bool copy_page(const struct sample *sample, u64 address, u64 end)
{
	struct memory memory = current->memory;
	struct stack_page page;

	page.header = sample->header;
	page.header.type = RECORD_STACK_PAGE;
	page.address = address;
	page.size = min(end - address, STACK_PAGE_SIZE - address % STACK_PAGE_SIZE);
	memory.touched_only = true;
	if (!memory_read(memory, page.bytes, page.size, address))
		return false;
	batch_add(&current->output, &page, offsetof(struct stack_page, bytes) + page.size);
	return true;
}

static void copy_stack(const struct sample *sample, u64 address, u64 end)
{
	for (; address < end; address = round_down(address, STACK_PAGE_SIZE) + STACK_PAGE_SIZE)
		copy_page(sample, address, end);
}

static void copy_stacks(const struct sample *sample, const struct stack_bounds *stacks)
{
	copy_stack(sample, stacks->start, stacks->end);
	for (size_t i = 0; i < ARRAY_SIZE(stacks->others); i++)
		copy_stack(sample, stacks->others[i].start, stacks->others[i].end);
	for (u64 depth = 0; stacks->top && depth < STACK_END_SIZE; depth += STACK_PAGE_SIZE)
		if (!copy_page(sample, stacks->top - depth, ~0ULL))
			break;
}

static void copy_command_line(struct scratch *scratch, const struct swept_thread *swept)
{
	u64 size = read_command_line(scratch, swept->arguments_start, swept->arguments_end,
				     swept->title_end);

	if (size)
		batch_add(&current->output, &scratch->command_line, size);
	current->last_pid = scratch->sample.pid;
}

static void *append(struct scratch *scratch, size_t size)
{
	scratch->nr_words += size / sizeof(u64);
	return &scratch->sample.words[scratch->nr_words - size / sizeof(u64)];
}

static void take_user_stack(struct scratch *scratch, const struct swept_thread *swept)
{
	struct unwind_state *state = &scratch->unwinder.state;
	struct stack_bounds stacks = swept->stacks;

	*state = (struct unwind_state){
		.regs = swept->regs,
		.initial_sp = swept->sample.image.initial_sp,
		.far_bits = settings.far_bits,
		.code = read_word(&scratch->walker, swept->regs.pc),
		.interrupted = true,
		.probed = swept->probed,
	};
	scratch->walker.thread = swept->thread;
	scratch->walker.regs = swept->regs;
	add_go_stacks(scratch, &stacks);
	memcpy(append(scratch, sizeof(*state)), state, sizeof(*state));
	copy_stacks(&scratch->sample, &stacks);
	if (bpf_map_lookup_elem(current->program->runtimes_fd, &scratch->sample.pid,
				&scratch->walker.runtimes))
		return;
	prepare_walkers(scratch);
	run_walkers(scratch);
}

static void add_queuing(const struct sample *sample, u64 time)
{
	struct clock_note note;

	describe_queuing(&note, sample->clock, sample->since, time);
	batch_add(&current->output, &note, sizeof(note));
}

void remote_walk_thread(struct remote_walk *walk, const struct swept_thread *swept)
{
	struct scratch *scratch;
	struct sample *sample;
	u64 queued = 0;

	current = walk;
	walk->memory.pid = swept->sample.pid;
	walk->memory.tid = swept->sample.tid;
	walk->memory.since = now_ns();
	if (!walk->scratch) {
		size_t size = scratch_size(settings.sample_words);

		walk->scratch =
			memset(checked_allocation(aligned_alloc(CACHE_LINE, size)), 0, size);
	}
	scratch = walk->scratch;
	sample = &scratch->sample;
	scratch->nr_words = min((u32)swept->sample.nr_kernel, (u32)MAX_KERNEL_FRAMES);
	memcpy(sample, &swept->sample, sizeof(*sample) + scratch->nr_words * sizeof(u64));
	sample->header.type = RECORD_SWEPT;
	sample->header.cpu = SWEEPER_CPU;
	sample->weight = 1;

	if (settings.command_lines && sample->end != WALK_NO_STACK && sample->pid != walk->last_pid)
		copy_command_line(scratch, swept);
	if (sample->end == WALK_COLD) {
		take_user_stack(scratch, swept);
		queued = lock_queue_watch(walk->program, sample, &scratch->walker.thread);
	} else if (sample->end == WALK_COMPAT) {
		*(struct native_frame *)append(scratch, sizeof(struct native_frame)) =
			(struct native_frame){ .pc = swept->regs.pc };
		sample->nr_native = 1;
	}
	/* The thread has waited for the lock only since it joined the queue. */
	if (queued)
		sample->state = swept->sample.state;
	batch_add(&walk->output, sample, sizeof(*sample) + scratch->nr_words * sizeof(u64));
	if (queued)
		add_queuing(sample, queued);
}
