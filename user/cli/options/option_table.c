// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/option_table.h"

#include "base/clock.h"
#include "cli/options/options.h"
#include "cli/options/pattern.h"
#include "cli/options/values.h"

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
	int choice = parse_item(value, known_events, error);

	if (choice >= 0)
		options->record.event = known_events[choice];
	return min(choice, 0);
}

static int set_mode(struct options *options, const char *value, struct error *error)
{
	int choice = parse_choice(value, mode_names, error);

	options->record.mode = choice;
	return min(choice, 0);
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
	options->has_group_by = true;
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

static int set_memory_interval(struct options *options, const char *value, struct error *error)
{
	u64 *interval = &options->record.memory_interval;

	options->no_memory = !strcmp(value, "0");
	if (!options->no_memory &&
	    (parse_time(value, true, interval, error) || *interval < NSEC_PER_MSEC))
		return error_set(error, EINVAL,
				 "expected 1ms or more, with its unit; or 0 for never");
	return 0;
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
	int choice = parse_item(value, formats, error);

	options->format = format_by_name(value);
	return min(choice, 0);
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

static int set_output_dir(struct options *options, const char *value, struct error *error)
{
	options->output_dir = value;
	return *value ? 0 : error_set(error, EINVAL, "expected the name of a folder");
}

static int set_rotate(struct options *options, const char *value, struct error *error)
{
	if (parse_time(value, false, &options->rotate, error) || options->rotate < NSEC_PER_SEC)
		return error_set(error, EINVAL, "expected a second or more, such as 10 or 5m");
	return 0;
}

static int set_limit(struct options *options, const char *value, struct error *error)
{
	return parse_count(value, 1, 1000000000, &options->view.limit, error);
}

static int add_name(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->filter.names, value);
	return 0;
}

static int add_focus(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->filter.focus, value);
	return check_pattern(value, error);
}

static int add_ignore(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->filter.ignore, value);
	return check_pattern(value, error);
}

static int set_time(struct options *options, const char *value, struct error *error)
{
	options->filter.has_time = true;
	return parse_time_range(value, &options->filter.from, &options->filter.to, error);
}

static int set_config(struct options *options, const char *value, struct error *error)
{
	if (options->config_path)
		return error_set(error, EINVAL, "only one file is read");
	options->config_path = value;
	return *value ? 0 : error_set(error, EINVAL, "expected the name of a file");
}

static int add_states(struct options *options, const char *value, struct error *error)
{
	return parse_states(value, &options->filter.states, error);
}

#define RECORD (1U << SUBCOMMAND_RECORD)
#define REPORT (1U << SUBCOMMAND_REPORT)
#define DIFF (1U << SUBCOMMAND_DIFF)
#define INFO (1U << SUBCOMMAND_INFO)
#define TOP (1U << SUBCOMMAND_TOP)
#define DUMP (1U << SUBCOMMAND_DUMP)
#define DOCTOR (1U << SUBCOMMAND_DOCTOR)
/* doctor answers for the run that the options describe. */
#define SAMPLERS (RECORD | TOP | DOCTOR)
#define VIEWERS (SAMPLERS | REPORT | DIFF)

#define FLAG(member) .flag = offsetof(struct options, member)

const struct option_spec option_specs[] = {
	{ .help = "Targets:", .commands = SAMPLERS },
	{ "pid", 'p', "PID[,PID...]", "these processes, with their threads and descendants",
	  .set = set_pids, .commands = SAMPLERS | DUMP },
	{ "tid", 't', "TID[,TID...]", "these threads", .set = set_tids,
	  .commands = SAMPLERS | DUMP },
	{ "cgroup", 0, "PATH", "this cgroup v2, and those below it", .set = set_cgroup },
	{ "container", 0, "ID", "the cgroup that is named after this container",
	  .set = set_container },
	{ "all", 'a', NULL, "everything in this PID namespace and below it", FLAG(record.all) },
	{ "no-children", 0, NULL, "leave out descendants", FLAG(no_children),
	  .commands = SAMPLERS | DUMP },
	{ "as-root", 0, NULL, "under sudo, run COMMAND as root and not as yourself",
	  FLAG(as_root) },

	{ .help = "Sampling:", .commands = SAMPLERS },
	{ "mode", 0, "MODE", "cpu (default), offcpu or wall: time on the CPU, off it, or both",
	  .set = set_mode },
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
	{ "memory-interval", 0, "TIME",
	  "how often resident sizes are read; 0 for never\n"
	  "(default 10ms; 100ms for a cgroup, 1s for -a)",
	  .set = set_memory_interval, .commands = RECORD | DOCTOR },
	{ "max-depth", 0, "N", "frames kept of a user stack (default 1024)", .set = set_max_depth,
	  .commands = SAMPLERS | DUMP },
	{ "buffer-size", 0, "SIZE", "the kernel's buffer for samples (default 4M or more)",
	  .set = set_buffer_size },
	{ "memory-limit", 0, "SIZE", "memory for unwind tables and symbols (default 256M)",
	  .set = set_memory_limit },
	{ "force", 0, NULL, "run on a kernel that is refused", FLAG(record.force),
	  .commands = SAMPLERS | DUMP },

	{ .help = "What is shown:", .commands = VIEWERS },
	{ "user-only", 'U', NULL, "no kernel frames", FLAG(view.user_only),
	  .commands = VIEWERS | DUMP },
	{ "kernel-only", 'K', NULL, "no user frames", FLAG(view.kernel_only),
	  .commands = VIEWERS | DUMP },
	{ "threads", 0, NULL, "add a name/tid frame after the process", FLAG(view.threads) },
	{ "group-by", 0, "WHAT", "the first frame: name (default), pid, cmdline, cgroup",
	  .set = set_group_by },
	{ "lines", 0, NULL, "add source lines", FLAG(view.lines), .commands = VIEWERS | DUMP },
	{ "debug-dir", 0, "DIR", "look for debug files here too; repeatable", .set = add_debug_dir,
	  .commands = SAMPLERS | DUMP },
	{ "frames", 0, "WHICH", "mixed (default), all, interp or native", .set = set_frames,
	  .commands = VIEWERS | DUMP },
	{ "eval-func", 0, "FUNCTION",
	  "an interpreter's eval function; repeatable:\n"
	  "[PID/][FILE:]SYMBOL or [PID/]FILE:0xSTART-0xEND",
	  .set = add_eval_func, .commands = SAMPLERS | DUMP },
	{ "limit", 0, "N", "rows of a table", .set = set_limit },
	{ "invert", 0, NULL, "start from the leaves: a tree of callers", FLAG(view.invert),
	  .commands = RECORD | REPORT | DIFF },

	{ .help = "Filters, for report and diff:", .commands = REPORT | DIFF },
	{ "pid", 'p', "PID[,PID...]", "these processes", .set = set_pids },
	{ "tid", 't', "TID[,TID...]", "these threads", .set = set_tids },
	{ "name", 0, "NAME", "processes or threads of this name; repeatable", .set = add_name },
	{ "time", 0, "FROM-TO", "this part, from the start: 2-5, 500ms-, -1m", .set = set_time },
	{ "state", 0, "NAME[,NAME...]", "running, sleeping, io, runnable, stopped or lock",
	  .set = add_states },
	{ "focus", 0, "REGEX", "stacks with a frame that matches; repeatable", .set = add_focus },
	{ "ignore", 0, "REGEX", "stacks with no frame that matches; repeatable",
	  .set = add_ignore },

	{ .help = "Output:", .commands = RECORD | DOCTOR | REPORT | DIFF | INFO },
	{ "output", 'o', "FILE", "write here and not to standard output; repeatable",
	  .set = add_output, .commands = RECORD | DOCTOR | REPORT | DIFF },
	{ "format", 'f', "NAME",
	  "unless a file's ending tells: folded (default), recording,\n"
	  "html, svg, pprof, firefox, speedscope, top, tree, source,\n"
	  "stalls; for diff: folded, html, top (default on a terminal)",
	  .set = set_format, .commands = RECORD | DOCTOR | REPORT | DIFF },
	{ "output-dir", 0, "DIR", "write a file there that is named after the time",
	  .set = set_output_dir, .commands = RECORD },
	{ "rotate", 0, "TIME", "start a new file there so often", .set = set_rotate,
	  .commands = RECORD },
	{ "normalize", 0, NULL, "for diff: compare shares, and not absolute time",
	  FLAG(view.normalize), .commands = DIFF },
	{ "json", 0, NULL, "for info and dump: print JSON", FLAG(json), .commands = INFO | DUMP },

	{ .help = "General:", .commands = ~0U },
	{ "config", 0, "FILE",
	  "take more options from its key = value lines;\n--no-FLAG takes back a flag of it",
	  .set = set_config },
	{ "quiet", 'q', NULL, "only warnings and errors", FLAG(quiet) },
	{ "verbose", 'v', NULL,
	  "say why stacks ended, and what the kernel said;\nfor info, list everything",
	  FLAG(verbose) },
	{ "help", 'h', NULL, "show this help", FLAG(help) },
	{ "version", 0, NULL, "show the version", FLAG(version) },
	{},
};
