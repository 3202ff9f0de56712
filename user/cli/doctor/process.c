// SPDX-License-Identifier: BSD-2-Clause
#include "cli/doctor/process.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/doctor/checks.h"
#include "runtime/registry.h"

static void read_lists(struct process *process, struct eval_search *search)
{
	struct memory memory = memory_of(process->pid, now_ns());
	u64 words[1 + MAX_EVAL_LIST];

	vec_for_each(mapped, &registry_of(process, search)->runtimes) {
		const struct runtime *runtime = mapped->runtime;

		if (runtime->type->read_eval_list && !runtime->problem)
			registry_set_list(process, words,
					  runtime->type->read_eval_list(runtime, mapped->bias,
									memory, words));
	}
}

/* Returns whether the runtime does without eval ranges. */
static bool print_runtime(const struct mapped_runtime *mapped, u32 pid)
{
	struct runtime runtime = *mapped->runtime;

	if (runtime.type->inspect && !runtime.problem)
		runtime.type->inspect(&runtime, mapped->bias, memory_of(pid, now_ns()));
	print_line("  runtime: %s %s%sin %s", runtime.type->name, runtime.version,
		   *runtime.version ? " " : "", mapped->file->path);
	if (runtime.problem)
		print_line("    %s; its stacks are native", runtime.problem);
	return runtime.type->bridge_name;
}

static void print_range(const struct eval_range *range, const struct process *process)
{
	static const char *const sources[] = {
		[EVAL_DETECTED] = "detected",
		[EVAL_GIVEN] = "--eval-func",
		[EVAL_LISTED] = "registered",
	};
	char *name __free = eval_range_name(range);
	u64 start = 0;

	mapping_file_address(mapping_at(&process->mappings, range->start), range->start, &start);
	print_line("  eval range: %s:0x%llx-0x%llx %s%s (%s)", base_name(range->file->path), start,
		   start + range->end - range->start, name,
		   start == range->function ? "" : ", split-off part", sources[range->source]);
}

static void print_why_none(const struct process *process, const struct registry *registry)
{
	char *known __free = NULL;
	size_t nr_files = 0;

	for (const struct runtime_type *const *type = runtime_types; *type; type++)
		add_to_list(&known, (*type)->title);
	vec_for_each(mapping, &process->mappings) {
		nr_files += mapping->file && mapping->file->binary;
		if (mapping->file && mapping->file->open_errno)
			print_line("  cannot open %s: %s", mapping->file->path,
				   strerror(mapping->file->open_errno));
	}
	if (!process->known)
		print_line(
			"  no runtime: its mappings cannot be read; it is a kernel thread, or this needs root");
	else if (!registry->runtimes.count)
		print_line(
			"  no runtime: none of its %zu files is one that is known (%s); name an eval function with --eval-func",
			nr_files, known ?: "none");
	else
		print_line("  no eval range: none is known, and the process has registered none");
}

static void print_process(struct process *process, struct eval_search *search)
{
	const struct registry *registry;
	bool needs_none = false;

	read_lists(process, search);
	registry = registry_of(process, search);
	print_line("process %u:", process->pid);
	vec_for_each(runtime, &registry->runtimes)
		needs_none |= print_runtime(runtime, process->pid);
	vec_for_each(range, &registry->ranges)
		print_range(range, process);
	if (!registry->ranges.count && !needs_none)
		print_why_none(process, registry);
}

void print_processes(const struct record_options *options)
{
	struct process_table processes;
	struct eval_search search;

	process_table_init(&processes, options->debug_dirs.items);
	processes.files.detect_runtime = runtime_attach;
	eval_search_init(&search, &options->eval_specs);
	vec_for_each(pid, &options->pids)
		print_process(process_table_read(&processes, *pid), &search);
	eval_search_finish(&search, &processes);
	eval_search_deinit(&search);
	process_table_deinit(&processes);
}
