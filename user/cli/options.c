// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options.h"

#include "base/clock.h"
#include "cli/parser.h"
#include "cli/values.h"

/* Primes, so as not to march in step with the target's timers. */
#define DEFAULT_FREQUENCY 99
#define DEFAULT_COMMAND_FREQUENCY 997
#define DEFAULT_MAX_DEPTH 1024
#define DEFAULT_MEMORY_LIMIT (256 * MiB)

static int set_pids(struct options *options, const char *value, struct error *error)
{
	return parse_ids(value, &options->record.pids, error);
}

static int set_tids(struct options *options, const char *value, struct error *error)
{
	return parse_ids(value, &options->record.tids, error);
}

static int set_cgroup(struct options *options, const char *value, struct error *error)
{
	options->record.cgroup = value;
	return *value ? 0 : error_set(error, EINVAL, "expected a path");
}

static int set_container(struct options *options, const char *value, struct error *error)
{
	options->record.container = value;
	return *value ? 0 : error_set(error, EINVAL, "expected a container's ID");
}

static int set_event(struct options *options, const char *value, struct error *error)
{
	return event_by_name(value, &options->record.event, error);
}

static int set_period(struct options *options, const char *value, struct error *error)
{
	return parse_count(value, 1, 1ULL << 48, &options->record.event_period, error);
}

static int set_memory_limit(struct options *options, const char *value, struct error *error)
{
	return parse_size(value, 1024 * GiB, &options->record.memory_limit, error);
}

static int add_debug_dir(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->record.debug_dirs, value);
	return 0;
}

static int set_group_by(struct options *options, const char *value, struct error *error)
{
	static const char *const names[] = { [GROUP_BY_NAME] = "name",
					     [GROUP_BY_PID] = "pid",
					     [GROUP_BY_CMDLINE] = "cmdline",
					     [GROUP_BY_CGROUP] = "cgroup",
					     NULL };
	int choice = parse_choice(value, names, error);

	options->view.group_by = choice;
	return min(choice, 0);
}

static int set_duration(struct options *options, const char *value, struct error *error)
{
	return parse_time(value, false, &options->record.duration, error);
}

static int set_frequency(struct options *options, const char *value, struct error *error)
{
	return parse_frequency(value, &options->frequency_period, error);
}

static int set_interval(struct options *options, const char *value, struct error *error)
{
	return parse_time(value, true, &options->record.period, error);
}

static int set_max_depth(struct options *options, const char *value, struct error *error)
{
	return parse_count(value, 1, MAX_DEPTH_LIMIT, &options->record.max_depth, error);
}

static int set_buffer_size(struct options *options, const char *value, struct error *error)
{
	return parse_size(value, GiB, &options->record.buffer_size, error);
}

static int set_frames(struct options *options, const char *value, struct error *error)
{
	static const char *const names[] = { [FRAMES_MIXED] = "mixed",
					     [FRAMES_ALL] = "all",
					     [FRAMES_INTERP] = "interp",
					     [FRAMES_NATIVE] = "native",
					     NULL };
	int choice = parse_choice(value, names, error);

	options->view.frames = choice;
	return min(choice, 0);
}

static int add_eval_func(struct options *options, const char *value, struct error *error)
{
	return eval_spec_parse(vec_extend(&options->record.eval_specs, 1), value, error);
}

static int set_format(struct options *options, const char *value, struct error *error)
{
	options->format = format_by_name(value);
	return options->format ? 0 : error_set(error, EINVAL, "expected folded");
}

static int add_output(struct options *options, const char *value, struct error *error)
{
	if (!*value)
		return error_set(error, EINVAL, "expected the name of a file");
	if (format_by_name(value))
		return error_set(error, EINVAL,
				 "that is a format; use -f %s, or -o ./%s for such a file", value,
				 value);
	vec_push(&options->outputs, value);
	return 0;
}

#define FLAG(member) .flag = offsetof(struct options, member)

static const struct option_spec specs[] = {
	{ .help = "Targets:" },
	{ "pid", 'p', "PID[,PID...]", "these processes, with their threads and descendants",
	  .set = set_pids },
	{ "tid", 't', "TID[,TID...]", "these threads", .set = set_tids },
	{ "cgroup", 0, "PATH", "this cgroup v2, and those below it", .set = set_cgroup },
	{ "container", 0, "ID", "the cgroup that is named after this container",
	  .set = set_container },
	{ "all", 'a', NULL, "everything in this PID namespace and below it", FLAG(record.all) },
	{ "no-children", 0, NULL, "leave out descendants", FLAG(no_children) },
	{ "as-root", 0, NULL, "under sudo, run COMMAND as root and not as yourself",
	  FLAG(as_root) },

	{ .help = "Sampling:" },
	{ "duration", 'd', "TIME", "stop after 5, 0.5, 500ms, 2m (default: at the end, or Ctrl-C)",
	  .set = set_duration },
	{ "frequency", 'F', "HZ", "samples per second (default 99; 997 for a COMMAND)",
	  .set = set_frequency },
	{ "interval", 0, "TIME", "time between samples, with its unit: 500us",
	  .set = set_interval },
	{ "event", 'e', "NAME",
	  "cpu-clock (default), cycles, instructions, cache-misses,\n"
	  "branch-misses, page-faults, context-switches",
	  .set = set_event },
	{ "period", 'c', "N", "events between samples", .set = set_period },
	{ "max-depth", 0, "N", "frames kept of a user stack (default 1024)", .set = set_max_depth },
	{ "buffer-size", 0, "SIZE", "of the kernel's sample buffer (default 4M or more)",
	  .set = set_buffer_size },
	{ "memory-limit", 0, "SIZE", "for unwind tables and symbols (default 256M)",
	  .set = set_memory_limit },
	{ "force", 0, NULL, "run on a kernel that is refused", FLAG(record.force) },

	{ .help = "What is shown:" },
	{ "user-only", 'U', NULL, "no kernel frames", FLAG(view.user_only) },
	{ "kernel-only", 'K', NULL, "no user frames", FLAG(view.kernel_only) },
	{ "threads", 0, NULL, "add a name/tid frame after the process", FLAG(view.threads) },
	{ "group-by", 0, "WHAT", "the first frame: name (default), pid, cmdline, cgroup",
	  .set = set_group_by },
	{ "lines", 0, NULL, "add source lines", FLAG(view.lines) },
	{ "debug-dir", 0, "DIR", "look for debug files here too; repeatable",
	  .set = add_debug_dir },
	{ "frames", 0, "WHICH", "mixed (default), all, interp or native", .set = set_frames },
	{ "eval-func", 0, "FUNCTION",
	  "an interpreter's eval function; repeatable:\n"
	  "[PID/][FILE:]SYMBOL or [PID/]FILE:0xSTART-0xEND",
	  .set = add_eval_func },

	{ .help = "Output:" },
	{ "output", 'o', "FILE", "write here and not to standard output; repeatable",
	  .set = add_output },
	{ "format", 'f', "NAME", "folded (the default)", .set = set_format },
	{ "quiet", 'q', NULL, "only warnings and errors", FLAG(quiet) },
	{ "verbose", 'v', NULL, "say why stacks ended, and what the kernel said", FLAG(verbose) },
	{ "help", 'h', NULL, "show this help", FLAG(help) },
	{ "version", 0, NULL, "show the version", FLAG(version) },
	{},
};

void print_help(FILE *out)
{
	fputs("Usage: bpfprof [record] [OPTIONS] -p PID | -t TID | --cgroup PATH | --container ID | -a\n"
	      "       bpfprof [record] [OPTIONS] -- COMMAND...\n"
	      "       bpfprof doctor [-p PID]    whether it works here; a process's interpreters\n"
	      "\n"
	      "Shows where a program spends its time, as folded stacks:\n"
	      "\n"
	      "  sudo bpfprof -p 1234 -d 10 | flamegraph.pl > profile.svg\n",
	      out);
	print_options(out, specs);
}

static int take_command(struct options *options, char **words, struct error *error)
{
	if (!*words)
		return 0;
	if (strcmp(*words, "--"))
		return error_set(error, EINVAL,
				 "unexpected '%s'; to start a command, put -- before it", *words);
	if (!words[1])
		return error_set(error, EINVAL, "no command after --");
	options->command = words + 1;
	return 0;
}

static int check(const struct options *options, struct error *error)
{
	const struct record_options *record = &options->record;
	int targets = !!record->pids.count + !!record->tids.count + !!options->command +
		      !!record->cgroup + !!record->container + record->all;

	if (options->doctor && targets != !!record->pids.count)
		return error_set(error, EINVAL, "doctor takes no target but -p PID");
	if (!options->doctor && targets != 1)
		return error_set(
			error, EINVAL,
			"%s: give one of -p PID, -t TID, --cgroup PATH, --container ID, -a or -- COMMAND; see bpfprof --help",
			targets ? "more than one kind of target" : "no target");
	if (options->view.user_only && options->view.kernel_only)
		return error_set(error, EINVAL, "-U and -K together leave nothing to show");
	if (options->view.kernel_only && options->view.frames == FRAMES_INTERP)
		return error_set(error, EINVAL,
				 "-K and --frames interp together leave nothing to show");
	if (!!options->frequency_period + !!record->period + !!record->event_period > 1)
		return error_set(error, EINVAL, "-F, --interval and -c all set the rate; give one");
	if (options->no_children && (record->cgroup || record->container || record->all))
		return error_set(error, EINVAL, "--no-children goes with -p or a command");
	return 0;
}

static void choose_rate(struct options *options)
{
	struct record_options *record = &options->record;
	u64 frequency = options->command ? DEFAULT_COMMAND_FREQUENCY : DEFAULT_FREQUENCY;

	if (options->frequency_period)
		record->period = options->frequency_period;
	if (record->event == &cpu_clock && record->event_period) {
		record->period = record->event_period; /* its events are nanoseconds */
		record->event_period = 0;
	}
	if (!record->period && !record->event_period && !event_is_countable(record->event))
		record->period = NSEC_PER_SEC / frequency;
}

static void fill_in(struct options *options)
{
	struct record_options *record = &options->record;

	choose_rate(options);
	record->follow_children = !options->no_children && !record->tids.count;
	record->kernel_stacks = !options->view.user_only;
	record->user_stacks = !options->view.kernel_only;
	record->interpreters = record->user_stacks && options->view.frames != FRAMES_NATIVE;
	record->lines = options->view.lines;
	record->thread_ids = options->view.threads;
	record->process_ids = options->view.group_by == GROUP_BY_PID;
	record->command_lines = options->view.group_by == GROUP_BY_CMDLINE;
	record->cgroups = options->view.group_by == GROUP_BY_CGROUP;
	vec_push(&record->debug_dirs, NULL);
	if (!options->outputs.count)
		vec_push(&options->outputs, "-");
}

int options_init(struct options *options, char **words, struct error *error)
{
	int used;

	*options = (struct options){
		.record = { .event = &cpu_clock,
			    .max_depth = DEFAULT_MAX_DEPTH,
			    .memory_limit = DEFAULT_MEMORY_LIMIT },
		.format = &folded_format,
	};
	options->doctor = *words && !strcmp(*words, "doctor");
	if (options->doctor || (*words && !strcmp(*words, "record")))
		words++;
	used = parse_options(specs, options, words, error);
	if (used < 0)
		return used;
	if (options->help || options->version)
		return 0;
	if (take_command(options, words + used, error) || check(options, error))
		return -EINVAL;
	fill_in(options);
	return 0;
}

void options_deinit(struct options *options)
{
	vec_deinit(&options->record.pids);
	vec_deinit(&options->record.tids);
	vec_deinit(&options->record.debug_dirs);
	vec_for_each(spec, &options->record.eval_specs)
		eval_spec_deinit(spec);
	vec_deinit(&options->record.eval_specs);
	vec_deinit(&options->outputs);
}
