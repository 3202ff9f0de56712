// SPDX-License-Identifier: BSD-2-Clause
#include "record/replay.h"

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"

#define PRUNE_INTERVAL NSEC_PER_SEC

/* Long enough for a compiler to be run again; short, since an open file keeps its mount busy. */
#define UNUSED_FILE_LIFETIME (10 * NSEC_PER_SEC)

static void invalidate_process(struct process *process, void *tables)
{
	tables_uninstall(tables, process);
}

void replay_init(struct replay *replay, const struct record_options *options,
		 struct program *program, struct profile *profile)
{
	long kernel_limit = read_number("/proc/sys/kernel/perf_event_max_stack", MAX_KERNEL_FRAMES);

	*replay = (struct replay){
		.options = options,
		.profile = profile,
		.max_kernel_frames = min(kernel_limit, MAX_KERNEL_FRAMES),
	};
	process_table_init(&replay->processes, invalidate_process, &replay->tables);
	tables_init(&replay->tables, program);
	naming_init(&replay->naming, profile, program);
}

void replay_deinit(struct replay *replay)
{
	batch_deinit(&replay->batch);
	vec_for_each(copy, &replay->stack_copies)
		vec_deinit(copy);
	vec_deinit(&replay->stack_copies);
	vec_deinit(&replay->walk.frames);
	naming_deinit(&replay->naming);
	tables_deinit(&replay->tables);
	process_table_deinit(&replay->processes);
}

static void play_events(struct replay *replay, u64 until)
{
	const event_list *events = &replay->batch.events;

	while (replay->next_event < events->count &&
	       events->items[replay->next_event].time <= until)
		process_table_apply(&replay->processes, &events->items[replay->next_event++]);
}

/* The pages that belong to the record with this header. Any others lost their sample. */
static stack_copy *stack_copy_for(struct replay *replay, const struct record_header *header)
{
	stack_copy *copy;

	while (replay->stack_copies.count <= header->cpu)
		vec_push(&replay->stack_copies, (stack_copy){});
	copy = &replay->stack_copies.items[header->cpu];
	if (copy->count && copy->items[0].header.time != header->time)
		copy->count = 0;
	return copy;
}

static void keep_stack_page(struct replay *replay, const struct stack_page *page)
{
	stack_copy *copy = stack_copy_for(replay, &page->header);
	size_t at = partition_point(copy->count, i, copy->items[i].address < page->address);
	bool is_known = at < copy->count && copy->items[at].address == page->address;

	*vec_splice(copy, at, is_known, 1) = *page;
}

static void finish_cold_walk(struct replay *replay, const struct sample *sample,
			     const struct unwind_state *state, const mapping_list *mappings)
{
	stack_copy *copy = stack_copy_for(replay, &sample->header);

	replay->counts.cold++;
	walk_resume(&replay->walk, state, copy, mappings, replay->options->max_depth);
	vec_deinit(copy);
}

/* Leaves the user stack in replay->walk, and returns the mappings that its addresses are in. */
static const mapping_list *read_user_stack(struct replay *replay, const struct sample *sample)
{
	static const mapping_list unknown;
	const struct native_frame *frames = (const void *)(sample->words + sample->nr_kernel);
	const mapping_list *mappings = &unknown;
	struct walk *walk = &replay->walk;
	struct process *process;

	walk->frames.count = 0;
	walk->end = sample->end;
	if (sample->end == WALK_NO_STACK)
		return mappings;
	vec_append(&walk->frames, frames, sample->nr_native);

	process = process_at(&replay->processes, sample->pid, sample->header.time,
			     sample->image.initial_sp);
	if (process)
		mappings = &process->mappings;
	if (sample->end == WALK_COMPAT) {
		log_warning_once("process %u is a 32-bit program, and such stacks are truncated",
				 sample->pid);
		return mappings;
	}
	if (sample->end == WALK_COLD)
		finish_cold_walk(replay, sample, (const void *)(frames + sample->nr_native),
				 mappings);
	/* Before naming, which may have symbols to read while more samples go cold. */
	if (sample->end == WALK_COLD && process && !replay->stopped)
		tables_install(&replay->tables, process, sample);
	walk_verify(walk, mappings, sample->nr_native, sample->as_of, sample->header.time);
	return mappings;
}

static u32 add_task_name(struct profile *profile, const char name[TASK_NAME_SIZE])
{
	char text[TASK_NAME_SIZE + 1] = "";

	return profile_add_string(profile, memcpy(text, name, TASK_NAME_SIZE));
}

static u32 add_thread(struct replay *replay, const struct sample *sample)
{
	struct thread thread = {
		.process_name = add_task_name(replay->profile, sample->process_name),
	};

	if (replay->options->thread_ids) {
		thread.pid = sample->pid;
		thread.tid = sample->tid;
		thread.name = add_task_name(replay->profile, sample->thread_name);
	}
	return profile_add_thread(replay->profile, thread);
}

/* Returns whether the stack is complete. */
static bool count_sample(struct replay *replay, const struct sample *sample)
{
	enum walk_end end = replay->walk.end;
	bool deep_kernel = sample->nr_kernel && sample->nr_kernel >= replay->max_kernel_frames;
	bool complete = (end == WALK_ENTRY || end == WALK_NO_STACK) && !deep_kernel;

	replay->counts.written++;
	replay->counts.by_end[end]++;
	replay->counts.deep_kernel += deep_kernel;
	replay->counts.complete += complete;
	return complete;
}

static void play_sample(struct replay *replay, const struct sample *sample)
{
	struct naming *naming = &replay->naming;
	const mapping_list *mappings;
	u32 stack = EMPTY_STACK;

	play_events(replay, sample->header.time);
	mappings = read_user_stack(replay, sample);

	if (!count_sample(replay, sample))
		stack = profile_add_call(replay->profile, stack, naming->truncated_frame);
	for (size_t i = replay->walk.frames.count; i--;) {
		u64 pc = replay->walk.frames.items[i].pc;

		stack = push_native(naming, stack, mapping_at(mappings, pc), pc);
	}
	stack = push_kernel(naming, stack, sample->words, sample->nr_kernel);
	profile_add_sample(replay->profile, add_thread(replay, sample), stack, 1);
}

static int compare_events(const void *a, const void *b)
{
	const struct process_event *x = a, *y = b;

	return compare(x->time, y->time) ?: compare(x->type, y->type);
}

/*
 * The samples of different CPUs may be slightly out of order, and that does no harm: between taking
 * the time and sending the sample, its thread is held up in the interrupt.
 */
void replay_batch(struct replay *replay, struct intake *intake)
{
	struct batch *batch = &replay->batch;

	intake_take(intake, batch);
	vec_sort(&batch->events, compare_events);

	for (size_t i = 0; i < batch->records.count;
	     i += 1 + batch->records.items[i] / sizeof(u64)) {
		const struct record_header *header = (const void *)&batch->records.items[i + 1];

		if (header->type == RECORD_SAMPLE)
			play_sample(replay, (const struct sample *)header);
		else
			keep_stack_page(replay, (const struct stack_page *)header);
	}
	play_events(replay, batch->horizon);

	batch->records.count = 0;
	vec_splice(&batch->events, 0, replay->next_event, 0);
	replay->next_event = 0;
}

static void forget_file(struct mapped_file *file, void *context)
{
	tables_unload(context, file);
}

void replay_prune(struct replay *replay)
{
	u64 now = replay->batch.horizon;

	if (now < replay->prune_time + PRUNE_INTERVAL)
		return;
	process_table_prune(&replay->processes, replay->prune_time);
	file_table_prune(&replay->processes.files, now - min(now, UNUSED_FILE_LIFETIME),
			 forget_file, &replay->tables);
	replay->prune_time = now;
}
