// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/dump.h"

#include "base/json.h"
#include "base/system_call.h"
#include "report/text/columns.h"

struct dump {
	FILE *out;
	const struct profile *profile;
	const struct view *view;
	struct json json;
	frame_list frames; /* of the current thread */
};

static const char *string(const struct dump *dump, u32 id)
{
	return profile_string(dump->profile, id);
}

static void open_text_process(struct dump *dump, const struct thread *thread)
{
	fprintf(dump->out, "Process %u: ", thread->pid);
	print_text(dump->out, string(dump, thread->command_line ?: thread->process_name));
	fputc('\n', dump->out);
}

static void put_text_thread(struct dump *dump, const struct thread_snapshot *entry)
{
	const struct thread *thread = profile_thread(dump->profile, entry->thread);
	char *call __free = system_call_name(entry->system_call);

	fprintf(dump->out, "\nThread %u (", thread->tid);
	print_text(dump->out, string(dump, thread->name));
	fprintf(dump->out, "): %s%s%s\n", state_name(entry->state), call ? ", in " : "",
		call ?: "");
	for (size_t i = dump->frames.count; i--;) {
		char *label __free =
			view_frame_label(dump->view, dump->profile, dump->frames.items[i]);

		fprintf(dump->out, "    %s\n", label);
	}
	if (!entry->has_stack)
		fputs("    [truncated]\n", dump->out);
}

static void open_json_process(struct dump *dump, const struct thread *thread)
{
	json_open(&dump->json, NULL, '{');
	json_number(&dump->json, "pid", thread->pid);
	json_string(&dump->json, "name", string(dump, thread->process_name));
	json_string_or_null(&dump->json, "command_line", string(dump, thread->command_line));
	json_open(&dump->json, "threads", '[');
}

static void put_json_frame(struct dump *dump, const struct frame *frame)
{
	static const char *const kinds[NR_FRAME_KINDS] = {
		[FRAME_NATIVE] = "native", [FRAME_INLINED] = "inlined",
		[FRAME_JIT] = "jit",	   [FRAME_INTERPRETED] = "interpreted",
		[FRAME_EVAL] = "eval",	   [FRAME_KERNEL] = "kernel",
		[FRAME_GC] = "gc",	   [FRAME_MISSING] = "missing",
	};

	json_open(&dump->json, NULL, '{');
	json_string(&dump->json, "name", string(dump, frame->name));
	json_string_or_null(&dump->json, "kind", kinds[frame->kind]);
	json_string_or_null(&dump->json, "file", string(dump, frame->file));
	json_number_or_null(&dump->json, "line", frame->line);
	json_string_or_null(&dump->json, "module",
			    string(dump, profile_module(dump->profile, frame->module)->path));
	json_close(&dump->json, '}');
}

static void put_json_thread(struct dump *dump, const struct thread_snapshot *entry)
{
	const struct thread *thread = profile_thread(dump->profile, entry->thread);
	char *call __free = system_call_name(entry->system_call);
	bool is_truncated = !entry->has_stack;

	json_open(&dump->json, NULL, '{');
	json_number(&dump->json, "tid", thread->tid);
	json_string(&dump->json, "name", string(dump, thread->name));
	json_string(&dump->json, "state", state_name(entry->state));
	json_string_or_null(&dump->json, "syscall", call);
	json_open(&dump->json, "frames", '[');
	for (size_t i = dump->frames.count; i--;) {
		const struct frame *frame = profile_frame(dump->profile, dump->frames.items[i]);

		if (frame->kind == FRAME_TRUNCATED)
			is_truncated = true;
		else
			put_json_frame(dump, frame);
	}
	json_close(&dump->json, ']');
	json_bool(&dump->json, "truncated", is_truncated);
	json_close(&dump->json, '}');
}

/* A main thread comes first, also when IDs have wrapped. */
static int compare_thread_snapshots(const void *a, const void *b, void *profile)
{
	const struct thread *x =
		profile_thread(profile, ((const struct thread_snapshot *)a)->thread);
	const struct thread *y =
		profile_thread(profile, ((const struct thread_snapshot *)b)->thread);

	return compare(x->pid, y->pid) ?: compare(x->tid - x->pid, y->tid - y->pid);
}

/* Closes an object whose last member is an array. */
static void close_json_list(struct dump *dump)
{
	json_close(&dump->json, ']');
	json_close(&dump->json, '}');
}

static void put_processes(struct dump *dump, const snapshot *threads, bool as_json)
{
	u32 pid = 0;

	vec_for_each(entry, threads) {
		const struct thread *thread = profile_thread(dump->profile, entry->thread);

		if (thread->pid != pid)
			(as_json ? open_json_process : open_text_process)(dump, thread);
		pid = thread->pid;
		view_stack(dump->view, dump->profile, entry->stack, &dump->frames);
		(as_json ? put_json_thread : put_text_thread)(dump, entry);
		if (entry < vec_last(threads) &&
		    profile_thread(dump->profile, entry[1].thread)->pid == pid)
			continue;
		if (as_json)
			close_json_list(dump);
		else
			fputc('\n', dump->out);
	}
}

void write_dump(FILE *out, snapshot *threads, const struct profile *profile,
		const struct view *view, bool as_json)
{
	struct dump dump = { .out = out, .profile = profile, .view = view, .json.out = out };

	if (threads->count)
		qsort_r(threads->items, threads->count, sizeof(*threads->items),
			compare_thread_snapshots, (void *)profile);
	if (as_json) {
		json_open(&dump.json, NULL, '{');
		json_open(&dump.json, "processes", '[');
	}
	put_processes(&dump, threads, as_json);
	if (as_json) {
		close_json_list(&dump);
		fputc('\n', out);
	}
	vec_deinit(&dump.frames);
}
