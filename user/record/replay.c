// SPDX-License-Identifier: BSD-2-Clause
#include "record/replay.h"

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "process/eviction.h"
#include "process/jit/catalog.h"
#include "record/code_prefetch.h"

#define PRUNE_INTERVAL NSEC_PER_SEC

/* Beyond either of these, the replay waits for DWARF, so that outputs and memory keep in bounds. */
#define MAX_READING_TIME (10 * NSEC_PER_SEC)
#define MAX_HELD_SIZE (64 * MiB)

void replay_init(struct replay *replay, struct source *source, struct profile *profile)
{
	const struct record_options *options = source->options;
	long kernel_limit = read_number("/proc/sys/kernel/perf_event_max_stack", MAX_KERNEL_FRAMES);

	*replay = (struct replay){
		.options = options,
		.source = source,
		.profile = profile,
		.max_kernel_frames = min(kernel_limit, MAX_KERNEL_FRAMES),
	};
	process_table_init(&replay->processes, options->debug_dirs.items);
	symbolizer_init(&replay->symbolizer, profile, source);
	stack_merge_init(&replay->stack_merge, &replay->symbolizer);
	replay->processes.files.ignored_runtimes = options->ignored_runtimes;
	/* The native unwinder also needs to know a runtime, to step over its generated code. */
	if (options->user_stacks)
		replay->processes.files.detect_runtime = runtime_attach;
	replay->thread_names = (struct thread_names){ .options = options, .profile = profile };
	replay->accounting = (struct accounting){ .options = options,
						  .profile = profile,
						  .start_time = &replay->start_time };
}

void replay_deinit(struct replay *replay)
{
	batch_deinit(&replay->batch);
	vec_for_each(copy, &replay->stack_copies)
		vec_deinit(copy);
	vec_deinit(&replay->stack_copies);
	vec_deinit(&replay->walk.frames);
	vec_deinit(&replay->held);
	thread_snapshots_deinit(&replay->thread_snapshots);
	accounting_deinit(&replay->accounting);
	thread_names_deinit(&replay->thread_names);
	stack_merge_deinit(&replay->stack_merge);
	symbolizer_deinit(&replay->symbolizer);
	process_table_deinit(&replay->processes);
}

static void play_events(struct replay *replay, u64 until)
{
	const event_list *events = &replay->batch.events;

	while (replay->next_event < events->count &&
	       events->items[replay->next_event].time <= until)
		process_table_apply(&replay->processes, &events->items[replay->next_event++]);
}

/*
 * The copied stack pages of the record with @header. Older pages lost their sample, and are
 * dropped.
 */
static stack_copy *stack_copy_for(struct replay *replay, const struct record_header *header)
{
	u32 index = header->cpu == SWEEPER_CPU ? 0 : 1 + header->cpu;
	stack_copy *copy;

	while (replay->stack_copies.count <= index)
		vec_push(&replay->stack_copies, (stack_copy){});
	copy = &replay->stack_copies.items[index];
	if (copy->count && copy->items[0].header.time != header->time)
		copy->count = 0;
	return copy;
}

static void keep_stack_page(struct replay *replay, const struct stack_page *page)
{
	stack_copy *copy = stack_copy_for(replay, &page->header);
	size_t at = partition_point(copy->count, i,
				    copy->items[i].address + copy->items[i].size <= page->address);
	bool overlaps = at < copy->count && copy->items[at].address < page->address + page->size;

	/* A signal stack may lie inside the thread's stack, which is sent later, in whole pages. */
	memcpy(vec_splice(copy, at, overlaps, 1), page,
	       offsetof(struct stack_page, bytes) + page->size);
}

static void finish_cold_walk(struct replay *replay, struct learner *learner)
{
	const struct sample *sample = learner->sample;
	stack_copy *copy = stack_copy_for(replay, &sample->header);

	replay->statistics[STAT_COLD]++;
	walk_resume(&replay->walk, learner, copy, replay->options->max_depth);
	vec_deinit(copy);
	/*
	 * This comes before symbolizing, which can be slow, so that fewer samples go cold
	 * meanwhile.
	 */
	if (learner->process && !cold_state(sample)->lacks_rule)
		source_notify(replay->source, note_cold_sample, learner->process, sample);
}

/* A runtime that steps over its own code has no use for the catalog, and must not pay for it. */
static void open_jit_catalog(const struct walk *walk, struct process *process)
{
	vec_for_each(frame, &walk->frames) {
		const struct mapping *mapping = frame->step >= STEP_LEARNED ?
							mapping_at(&process->mappings, frame->pc) :
							NULL;

		if (mapping && mapping_is_generated(mapping)) {
			jit_catalog_open(process);
			return;
		}
	}
}

/* Leaves the user stack in replay->walk, and returns the process, if its mappings are known. */
static struct process *read_user_stack(struct replay *replay, const struct sample *sample)
{
	static const mapping_list no_mappings;
	struct learner learner = { .source = replay->source, .sample = sample };
	const struct native_frame *frames = sample_frames(sample);
	const mapping_list *mappings;
	struct walk *walk = &replay->walk;
	struct process *process;

	walk->frames.count = 0;
	walk->end = sample->end;
	walk->is_coroutine = false;
	if (sample->end == WALK_NO_STACK)
		return NULL;
	vec_append(&walk->frames, frames, sample->nr_native);

	process = process_at(&replay->processes, sample->pid, sample->header.time,
			     sample->image.initial_sp);
	mappings = process ? &process->mappings : &no_mappings;
	learner.process = process;
	if (sample->end == WALK_COMPAT) {
		log_warning_once("process %u is a 32-bit program, and such stacks are truncated",
				 sample->pid);
		return process;
	}
	if (sample->end == WALK_COLD)
		finish_cold_walk(replay, &learner);
	walk_verify(walk, mappings, sample->nr_native, sample->as_of, sample->header.time);
	walk_drop_false_root(walk, mappings);
	if (process) {
		check_steps(walk, &learner);
		learner_finish(&learner);
		open_jit_catalog(walk, process);
	}
	return process;
}

static const enum statistic end_statistics[WALK_NR_ENDS] = {
	[WALK_ENTRY] = STAT_END_ENTRY,	     [WALK_NO_STACK] = STAT_END_NO_STACK,
	[WALK_DEPTH] = STAT_END_DEPTH,	     [WALK_UNREADABLE] = STAT_END_UNREADABLE,
	[WALK_NO_TABLE] = STAT_END_NO_TABLE, [WALK_BAD_RULE] = STAT_END_BAD_RULE,
	[WALK_COMPAT] = STAT_END_COMPAT,     [WALK_NOT_CODE] = STAT_END_NOT_CODE,
	[WALK_REMAPPED] = STAT_END_REMAPPED,
};

static void count_sample(struct replay *replay, const struct findings *found)
{
	replay->nr_samples++;
	replay->statistics[end_statistics[found->end]]++;
	replay->statistics[STAT_WITH_EVAL] += found->has_eval;
	replay->statistics[STAT_UNREAD] += found->has_unread;
	replay->statistics[STAT_DEEP_KERNEL] += found->has_deep_kernel;
	replay->statistics[STAT_MISSING] += found->has_gap;
	replay->statistics[STAT_COMPLETE] += found->is_complete;
}

/* Notes what the stack that has just been merged is like. Returns whether it reaches its root. */
static bool assess_stack(const struct replay *replay, const struct sample *sample,
			 struct findings *found)
{
	const struct stack_merge *merge = &replay->stack_merge;
	bool reaches_root;

	found->end = replay->walk.end;
	found->fiber = merge->fiber;
	found->has_eval = merge->has_eval;
	found->has_unread = merge->has_unread;
	found->has_gap = merge->has_gap || merge->has_outer_frames;
	found->has_deep_kernel =
		sample->nr_kernel && sample->nr_kernel >= replay->max_kernel_frames;
	reaches_root = (found->end == WALK_ENTRY || found->end == WALK_NO_STACK) &&
		       !found->has_deep_kernel && !merge->has_outer_frames;
	found->is_complete = reaches_root && !merge->has_gap;
	return reaches_root;
}

static u32 thread_of(struct replay *replay, const struct sample *sample)
{
	struct runtime_name name = {};

	if (replay->options->thread_names)
		name = runtime_name_of(sample, &replay->stack_merge.codes);
	return name_thread(&replay->thread_names, sample,
			   u64map_get_pointer(&replay->processes.by_pid, sample->pid), name);
}

static u32 name_stack(struct replay *replay, const struct sample *sample, struct findings *found)
{
	struct process *process = read_user_stack(replay, sample);
	struct symbolizer *symbolizer = &replay->symbolizer;
	u32 stack = EMPTY_STACK;

	symbolizer->time = sample->header.time;
	stack_merge_place(&replay->stack_merge, process, sample, &replay->walk);
	if (!assess_stack(replay, sample, found))
		stack = profile_add_call(replay->profile, stack, symbolizer->truncated_frame);
	stack = stack_merge_push(&replay->stack_merge, stack, process, &replay->walk);
	if (sample->header.type == RECORD_INTERRUPT)
		return push_interrupt_kernel(symbolizer, stack, sample->words, sample->nr_kernel);
	return sample->state == WAIT_NONE ?
		       push_kernel(symbolizer, stack, sample->words, sample->nr_kernel) :
		       push_waiting_kernel(symbolizer, stack, sample->words, sample->nr_kernel);
}

static void add_sample(struct replay *replay, const struct sample *sample,
		       const struct findings *found)
{
	u32 stack = found->stack, thread = found->thread;
	struct timed_sample timed = {
		.time = (max(sample->header.time, replay->start_time) - replay->start_time) /
			NSEC_PER_USEC,
		.values = { [WEIGHT] = sample->weight, [COUNT_VALUE] = 1 },
	};
	u32 labels = name_labels(&replay->thread_names, sample, &found->fiber, &timed.resumed);

	count_sample(replay, found);
	if (replay->options->snapshot)
		thread_snapshots_add_sample(&replay->thread_snapshots, sample, thread, stack);
	if (replay->options->mode != MODE_CPU) {
		accounting_add_sample(
			&replay->accounting, sample,
			(struct named_sample){ thread, stack, labels, timed.resumed });
		return;
	}
	timed.site = profile_add_site(replay->profile, thread, stack, labels);
	profile_add_sample(replay->profile, &timed);
}

static void add_swept(struct replay *replay, const struct sample *sample,
		      const struct findings *found)
{
	if (!accounting_expect(&replay->accounting, sample))
		return;
	replay->nr_swept++;
	add_sample(replay, sample, found);
}

static void add_stackless(struct replay *replay, const struct sample *sample, u32 thread)
{
	if (replay->options->snapshot && sample->header.type == RECORD_THREAD)
		thread_snapshots_add_sample(&replay->thread_snapshots, sample, thread, EMPTY_STACK);
	accounting_add_sample(&replay->accounting, sample,
			      (struct named_sample){ .thread = thread });
}

static void add_clock(struct replay *replay, const struct clock_note *note)
{
	if (replay->options->snapshot)
		thread_snapshots_add_note(&replay->thread_snapshots, note, replay->stop_time);
	accounting_add_note(&replay->accounting, note);
}

/* Reads only the fixed part of the record. */
static void add_record(struct replay *replay, const struct record_header *header,
		       const struct findings *found)
{
	if (header->type == RECORD_SAMPLE || header->type == RECORD_INTERRUPT)
		add_sample(replay, (const struct sample *)header, found);
	else if (header->type == RECORD_CLOCK)
		add_clock(replay, (const struct clock_note *)header);
	else if (header->type == RECORD_SWEPT)
		add_swept(replay, (const struct sample *)header, found);
	else
		add_stackless(replay, (const struct sample *)header, found->thread);
}

static void add_or_hold(struct replay *replay, const struct record_header *header, size_t size,
			const struct findings *found)
{
	struct held_record *held;

	if (!replay_is_behind(replay)) {
		add_record(replay, header, found);
		return;
	}
	replay->nr_held_samples += header->type == RECORD_SAMPLE;
	replay->nr_held_complete += header->type == RECORD_SAMPLE && found->is_complete;
	held = vec_extend(&replay->held, 1);
	held->findings = *found;
	memcpy(&held->sample, header, size);
}

static void play_sample(struct replay *replay, const struct sample *sample, bool has_stack)
{
	struct findings found = {};

	if (has_stack)
		found.stack = name_stack(replay, sample, &found);
	found.thread = thread_of(replay, sample);
	add_or_hold(replay, &sample->header, sizeof(*sample), &found);
}

/* Only an accounting that is up to date can tell in advance that the sample is not wanted. */
static void play_swept(struct replay *replay, const struct sample *sample)
{
	if (replay_is_behind(replay) || accounting_expect(&replay->accounting, sample))
		play_sample(replay, sample, true);
}

static void play_note(struct replay *replay, const struct process_note *note)
{
	struct process *process = process_table_get(&replay->processes, note->pid);

	if (note->header.type == RECORD_MOVED)
		process_doubt(process, note->header.time);
	else if (note->header.type == RECORD_EVAL_LIST)
		registry_set_list(process, (const u64 *)(note + 1), note->size / sizeof(u64));
	else
		note_command_line(&replay->thread_names, process, note);
}

static void play_record(struct replay *replay, const struct record_header *header)
{
	play_events(replay, header->time);
	if (header->type == RECORD_SAMPLE || header->type == RECORD_INTERRUPT)
		play_sample(replay, (const struct sample *)header, true);
	else if (header->type == RECORD_CLOCK)
		add_or_hold(replay, header, sizeof(struct clock_note), &(struct findings){});
	else if (header->type == RECORD_SWEPT)
		play_swept(replay, (const struct sample *)header);
	else if (header->type == RECORD_THREAD || header->type == RECORD_SKIPPED ||
		 header->type == RECORD_EXEC)
		play_sample(replay, (const struct sample *)header, false);
	else if (header->type == RECORD_STACK_PAGE)
		keep_stack_page(replay, (const struct stack_page *)header);
	else if (header->type == RECORD_CODE)
		code_table_add(&replay->stack_merge.codes, (const struct code_note *)header);
	else
		play_note(replay, (const struct process_note *)header);
}

static int compare_events(const void *a, const void *b)
{
	const struct process_event *x = a, *y = b;

	return compare(x->time, y->time) ?: compare(x->type, y->type);
}

void replay_catch_up(struct replay *replay)
{
	struct deferred_stacks stacks;

	if (!replay_is_behind(replay))
		return;
	stacks = symbolizer_resolve(&replay->symbolizer);
	stack_merge_forget_stacks(&replay->stack_merge);
	vec_for_each(held, &replay->held) {
		held->findings.stack = resolved_stack(&stacks, held->findings.stack);
		add_record(replay, &held->header, &held->findings);
	}
	vec_deinit(&replay->held);
	replay->reading_since = replay->nr_held_samples = replay->nr_held_complete = 0;
	deferred_stacks_deinit(&stacks);
}

/* Keeps the prefetcher at work until it has nothing left to read, and then catches up. */
static void follow_prefetcher(struct replay *replay)
{
	struct prefetcher *prefetcher = &replay->symbolizer.prefetcher;
	size_t size = replay->held.count * sizeof(struct held_record) +
		      symbolizer_deferred_size(&replay->symbolizer);

	if (!size || (prefetcher_is_busy(prefetcher) && size < MAX_HELD_SIZE))
		return;
	if (!prefetcher->waiting.count || size >= MAX_HELD_SIZE || replay->stopped ||
	    (replay->reading_since && now_ns() >= replay->reading_since + MAX_READING_TIME))
		replay_catch_up(replay);
	else if (prefetcher_start(prefetcher, replay->options->is_live ? SIZE_MAX : size))
		replay->reading_since = replay->reading_since ?: now_ns();
	else
		replay->reading_since = 0;
}

/*
 * The samples of different CPUs may be slightly out of order, and that does no harm: between taking
 * the time and sending the sample, its thread is held up in the interrupt.
 */
void replay_batch(struct replay *replay)
{
	struct batch *batch = &replay->batch;

	replay->source->ops->poll(replay->source, batch);
	vec_sort(&batch->events, compare_events);
	prefetch_generated_code(&replay->processes, batch);

	batch_for_each_record(record, batch)
		play_record(replay, (const void *)record);
	play_events(replay, batch->horizon);

	batch->records.count = 0;
	vec_splice(&batch->events, 0, replay->next_event, 0);
	replay->next_event = 0;
	follow_prefetcher(replay);
}

void replay_prune(struct replay *replay)
{
	u64 now = replay->batch.horizon;

	/* Measuring the memory of a file would wait for the prefetcher. */
	if (now < replay->prune_time + PRUNE_INTERVAL || replay->symbolizer.prefetcher.is_running)
		return;
	symbolizer_keep_files(&replay->symbolizer, now);
	process_table_prune(&replay->processes, replay->prune_time);
	evict_files(&replay->processes, replay->options->memory_limit, now);
	symbolizer_forget_modules(&replay->symbolizer);
	replay->prune_time = now;
}

void replay_settle_names(struct replay *replay)
{
	u64map_for_each(slot, &replay->processes.by_pid)
		jit_settle(slot->pointer);
}

void replay_restart(struct replay *replay)
{
	struct profile *profile = replay->profile, old = *profile;
	struct mapped_file **files __free = NULL;
	size_t nr_files;

	profile_init(profile);
	profile->metadata = old.metadata;
	profile->keeps_samples = old.keeps_samples;
	u64map_for_each(slot, &replay->processes.by_pid)
		move_command_line(&replay->thread_names, slot->pointer, &old);
	replay->accounting.profile = &old;
	accounting_move(&replay->accounting, profile);
	profile_deinit(&old);

	files = file_table_list(&replay->processes.files, &nr_files);
	for (size_t i = 0; i < nr_files; i++)
		symbolizer_forget_file(files[i]);
	symbolizer_deinit(&replay->symbolizer);
	symbolizer_init(&replay->symbolizer, profile, replay->source);
	stack_merge_forget_frames(&replay->stack_merge);
	thread_names_deinit(&replay->thread_names);
}

void replay_clear_samples(struct replay *replay)
{
	struct profile parked;

	profile_init(&parked);
	accounting_move(&replay->accounting, &parked);
	profile_clear_samples(replay->profile);
	stack_merge_forget_stacks(&replay->stack_merge);
	accounting_move(&replay->accounting, replay->profile);
	profile_deinit(&parked);
}

void replay_finish(struct replay *replay)
{
	if (replay->options->interpreters)
		eval_search_finish(&replay->stack_merge.search, &replay->processes);
	replay_settle_names(replay);
}
