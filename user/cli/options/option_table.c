// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/option_table.h"

#include "base/clock.h"
#include "cli/options/pattern.h"
#include "cli/options/values.h"
#include "runtime/runtime.h"

static const char *mode_choices(size_t index)
{
	return mode_names[index];
}

static const char *event_choices(size_t index)
{
	return known_events[index] ? known_events[index]->name : NULL;
}

static const char *format_choices(size_t index)
{
	return formats[index] ? formats[index]->name : NULL;
}

static const char *group_by_choices(size_t index)
{
	static const char *const names[] = { [GROUP_BY_NAME] = "name",
					     [GROUP_BY_PID] = "pid",
					     [GROUP_BY_CMDLINE] = "cmdline",
					     [GROUP_BY_CGROUP] = "cgroup",
					     NULL };

	return names[index];
}

static const char *frames_choices(size_t index)
{
	static const char *const names[] = { [FRAMES_MIXED] = "mixed",
					     [FRAMES_ALL] = "all",
					     [FRAMES_INTERP] = "interp",
					     [FRAMES_NATIVE] = "native",
					     NULL };

	return names[index];
}

enum {
	RUNTIMES_AUTO,
	RUNTIMES_NONE,
	FIRST_RUNTIME
};

static const char *runtime_choices(size_t index)
{
	if (index < FIRST_RUNTIME)
		return index == RUNTIMES_AUTO ? "auto" : "none";
	return runtime_types[index - FIRST_RUNTIME] ? runtime_types[index - FIRST_RUNTIME]->name :
						      NULL;
}

static int set_runtimes(struct options *options, const char *value, struct error *error)
{
	char *copy __free = xstrdup(value);
	u32 named = 0;
	int choice;

	for (char *rest = copy; rest;) {
		choice = parse_choice(strsep(&rest, ","), runtime_choices, error);
		if (choice < 0)
			return choice;
		if (choice >= FIRST_RUNTIME)
			named |= 1U << runtime_types[choice - FIRST_RUNTIME]->kind;
		else if (strchr(value, ','))
			return error_set(error, EINVAL, "%s cannot be part of a list",
					 runtime_choices(choice));
	}
	options->record.expected_runtimes = named;
	options->record.ignored_runtimes = strcasecmp(value, "auto") ? ~named : 0;
	return 0;
}

static int set_event(struct options *options, const char *value, struct error *error)
{
	options->record.event = event_parse(value);
	return options->record.event ? 0 : parse_choice(value, event_choices, error);
}

static int add_debug_dir(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->record.debug_dirs, value);
	return 0;
}

static int set_group_by(struct options *options, const char *value, struct error *error)
{
	int choice = parse_choice(value, group_by_choices, error);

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

static int add_eval_func(struct options *options, const char *value, struct error *error)
{
	return eval_spec_parse(vec_extend(&options->record.eval_specs, 1), value, error);
}

static int set_format(struct options *options, const char *value, struct error *error)
{
	options->format = format_by_name(value);
	return options->format ? 0 : parse_choice(value, format_choices, error);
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

static int set_rotate(struct options *options, const char *value, struct error *error)
{
	if (parse_time(value, false, &options->rotate, error) || options->rotate < NSEC_PER_SEC)
		return error_set(error, EINVAL, "expected a second or more, such as 10 or 5m");
	return 0;
}

static int add_name(struct options *options, const char *value, struct error *error)
{
	vec_push(&options->filter.names, value);
	return 0;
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
/* doctor takes the options of a run, and says whether that run would work. */
#define SAMPLERS (RECORD | TOP | DOCTOR)
#define VIEWERS (SAMPLERS | REPORT | DIFF)

/* Fails to compile unless @member has the @type that option_set() writes for that kind. */
#define MEMBER(option_kind, type, member)                                                \
	.kind = (option_kind), .offset = _Generic(((struct options *)NULL)->member, type \
						  : offsetof(struct options, member))
#define FLAG(member) MEMBER(OPTION_FLAG, bool, member)
#define TEXT(member) MEMBER(OPTION_TEXT, const char *, member)
#define COUNT(member, limit) MEMBER(OPTION_COUNT, u64, member), .most = (limit)
#define SIZE(member, limit) MEMBER(OPTION_SIZE, u64, member), .most = (limit)
#define CHOICE(member, names) MEMBER(OPTION_CHOICE, unsigned int, member), .choices = (names)
#define IDS(member) MEMBER(OPTION_IDS, id_list, member), .is_repeatable = true
#define PATTERN(member) MEMBER(OPTION_PATTERN, text_list, member), .is_repeatable = true

const struct option_spec option_specs[] = {
	{ .help = "Targets:", .commands = SAMPLERS },
	{ "pid", 'p', "PID[,PID...]", "these processes, with their threads and descendants",
	  IDS(record.pids), .commands = SAMPLERS | DUMP },
	{ "tid", 't', "TID[,TID...]", "these threads", IDS(record.tids),
	  .commands = SAMPLERS | DUMP },
	{ "cgroup", 0, "PATH", "this cgroup v2, and those below it", TEXT(record.cgroup) },
	{ "container", 0, "ID", "the cgroup that is named after this container",
	  TEXT(record.container) },
	{ "all", 'a', NULL, "everything in this PID namespace and below it", FLAG(record.all) },
	{ "no-children", 0, NULL, "leave out descendants", FLAG(no_children),
	  .commands = SAMPLERS | DUMP },
	{ "as-root", 0, NULL, "under sudo, run COMMAND as root and not as yourself",
	  FLAG(as_root) },

	{ .help = "Sampling:", .commands = SAMPLERS },
	{ "mode", 0, "MODE", "cpu (default), offcpu or wall: time on the CPU, off it, or both",
	  CHOICE(record.mode, mode_choices) },
	{ "duration", 'd', "TIME", "stop after 5, 0.5, 500ms, 2m (default: at the end, or Ctrl-C)",
	  .set = set_duration },
	{ "frequency", 'F', "HZ", "samples per second (default 99; 997 for a COMMAND)",
	  .set = set_frequency },
	{ "interval", 0, "TIME", "time between samples, with its unit: 500us",
	  .set = set_interval },
	{ "event", 'e', "NAME",
	  "cpu-clock (default), cycles, instructions, cache-misses,\n"
	  "branch-misses, page-faults, context-switches",
	  .set = set_event, .choices = event_choices },
	{ "period", 'c', "N", "events between samples", COUNT(record.event_period, 1ULL << 48) },
	{ "memory-interval", 0, "TIME",
	  "how often resident sizes are read; 0 for never\n"
	  "(default 10ms; 100ms for a cgroup, 1s for -a)",
	  .set = set_memory_interval, .commands = RECORD | DOCTOR },
	{ "max-depth", 0, "N", "frames kept of a user stack (default 1024)",
	  COUNT(record.max_depth, MAX_DEPTH_LIMIT), .commands = SAMPLERS | DUMP },
	{ "runtimes", 0, "LIST",
	  "the runtimes whose frames are read: auto (default), none, or names", .set = set_runtimes,
	  .choices = runtime_choices, .commands = SAMPLERS | DUMP },
	{ "buffer-size", 0, "SIZE", "the kernel's buffer for samples (default: it grows as needed)",
	  SIZE(record.buffer_size, GiB) },
	{ "memory-limit", 0, "SIZE", "memory for unwind tables and symbols (default 256M)",
	  SIZE(record.memory_limit, 1024 * GiB) },
	{ "force", 0, NULL, "run on a kernel that is refused", FLAG(record.force),
	  .commands = SAMPLERS | DUMP },

	{ .help = "What is shown:", .commands = VIEWERS },
	{ "user-only", 'U', NULL, "no kernel frames", FLAG(view.user_only),
	  .commands = VIEWERS | DUMP },
	{ "kernel-only", 'K', NULL, "no user frames", FLAG(view.kernel_only),
	  .commands = VIEWERS | DUMP },
	{ "threads", 0, NULL, "add a name/tid frame after the process", FLAG(view.threads) },
	{ "group-by", 0, "WHAT", "the first frame: name (default), pid, cmdline, cgroup",
	  .set = set_group_by, .choices = group_by_choices },
	{ "lines", 0, NULL, "add source lines", FLAG(view.lines), .commands = VIEWERS | DUMP },
	{ "debug-dir", 0, "DIR", "look for debug files here too; repeatable", .set = add_debug_dir,
	  .is_repeatable = true, .commands = SAMPLERS | DUMP },
	{ "frames", 0, "WHICH", "mixed (default), all, interp or native",
	  CHOICE(view.frames, frames_choices), .commands = VIEWERS | DUMP },
	{ "eval-func", 0, "FUNCTION",
	  "an interpreter's eval function; repeatable:\n"
	  "[PID/][FILE:]SYMBOL or [PID/]FILE:0xSTART-0xEND",
	  .set = add_eval_func, .is_repeatable = true, .commands = SAMPLERS | DUMP },
	{ "limit", 0, "N", "rows of a table", COUNT(view.limit, 1000000000) },
	{ "invert", 0, NULL, "start from the leaves: a tree of callers", FLAG(view.invert),
	  .commands = RECORD | REPORT | DIFF },

	{ .help = "Filters, for report and diff:", .commands = REPORT | DIFF },
	{ "pid", 'p', "PID[,PID...]", "these processes", IDS(record.pids) },
	{ "tid", 't', "TID[,TID...]", "these threads", IDS(record.tids) },
	{ "name", 0, "NAME", "processes or threads of this name; repeatable", .set = add_name,
	  .is_repeatable = true },
	{ "time", 0, "FROM-TO", "this part, from the start: 2-5, 500ms-, -1m", .set = set_time },
	{ "state", 0, "NAME[,NAME...]", "running, sleeping, io, runnable, stopped or lock",
	  .set = add_states, .is_repeatable = true, .choices = state_choices },
	{ "focus", 0, "REGEX", "stacks with a frame that matches; repeatable",
	  PATTERN(filter.focus) },
	{ "root", 0, "REGEX",
	  "stacks with a frame that matches, which then start at\n"
	  "the outermost such frame; repeatable",
	  PATTERN(filter.roots) },
	{ "ignore", 0, "REGEX", "stacks with no frame that matches; repeatable",
	  PATTERN(filter.ignore) },

	{ .help = "Output:", .commands = RECORD | DOCTOR | REPORT | DIFF | INFO },
	{ "output", 'o', "FILE", "write here and not to standard output; repeatable",
	  .set = add_output, .is_repeatable = true, .commands = RECORD | DOCTOR | REPORT | DIFF },
	{ "format", 'f', "NAME",
	  "unless a file's ending tells: folded (default), recording,\n"
	  "html, svg, pprof, firefox, speedscope, top, tree, source,\n"
	  "stalls; for diff: folded, html, top. On a terminal, the\n"
	  "default of report and diff is top",
	  .set = set_format, .choices = format_choices,
	  .commands = RECORD | DOCTOR | REPORT | DIFF },
	{ "output-dir", 0, "DIR", "write a file there that is named after the time",
	  TEXT(output_dir), .commands = RECORD },
	{ "rotate", 0, "TIME", "start a new file there at this interval", .set = set_rotate,
	  .commands = RECORD },
	{ "normalize", 0, NULL, "for diff: compare shares, and not absolute time",
	  FLAG(view.normalize), .commands = DIFF },
	{ "json", 0, NULL, "write a table (default: top), a diff, info or a dump as JSON",
	  FLAG(json), .commands = RECORD | REPORT | DIFF | INFO | TOP | DUMP },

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

bool option_is_for(const struct option_spec *spec, unsigned int commands)
{
	const struct option_spec *heading = spec;

	while (heading->name)
		heading--;
	return spec->name && (spec->commands ?: heading->commands) & commands;
}

int option_set(const struct option_spec *spec, struct options *options,
	       const struct setting *setting, struct error *error)
{
	void *member = (char *)options + spec->offset;
	const char *value = setting->value;
	int choice;

	switch (spec->kind) {
	case OPTION_FLAG:
		*(bool *)member = !setting->is_off;
		return 0;
	case OPTION_TEXT:
		*(const char **)member = value;
		return *value ? 0 : error_set(error, EINVAL, "the %s is empty", spec->value);
	case OPTION_COUNT:
		return parse_count(value, 1, spec->most, member, error);
	case OPTION_SIZE:
		return parse_size(value, spec->most, member, error);
	case OPTION_CHOICE:
		choice = parse_choice(value, spec->choices, error);
		*(unsigned int *)member = choice;
		return min(choice, 0);
	case OPTION_IDS:
		return parse_ids(value, member, error);
	case OPTION_PATTERN:
		vec_push((text_list *)member, value);
		return check_pattern(value, error);
	default:
		return spec->set(options, value, error);
	}
}
