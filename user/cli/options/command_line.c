// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/command_line.h"

#include "base/clock.h"
#include "cli/options/option_file.h"
#include "cli/options/output_choice.h"
#include "cli/options/suggest.h"
#include "cli/sudo_files.h"

/* The rates are not round numbers, to avoid sampling in lockstep with the target's timers. */
#define DEFAULT_FREQUENCY 99
#define DEFAULT_COMMAND_FREQUENCY 997
#define DEFAULT_MAX_DEPTH 1024
#define DEFAULT_MEMORY_LIMIT (256 * MiB)

void print_help(FILE *out, const struct options *options)
{
	const char *prefix = "Usage:";

	for (enum subcommand i = 0; i < NR_SUBCOMMANDS; i++) {
		char *usage __free = xasprintf(i == SUBCOMMAND_RECORD ? "[%s] %s" : "%s %s",
					       subcommands[i].name, subcommands[i].operands);

		if (options->has_subcommand && i != options->subcommand)
			continue;
		fprintf(out, "%6s bpfprof %-20s %s\n", prefix, usage, subcommands[i].help);
		prefix = "";
	}
	if (!strcmp(subcommands[options->subcommand].operands, "TARGET"))
		fputs("\nA TARGET is -p PID, -t TID, --cgroup PATH, --container ID, -a or -- COMMAND...\n",
		      out);
	fprintf(out, "\n%s", subcommands[options->subcommand].examples);
	print_options(out, options->has_subcommand ? 1U << options->subcommand : ~0U);
}

static int refuse_word(const struct options *options, const char *word, struct error *error)
{
	struct suggestion suggestion = { .word = word };

	if (!strcmp(word, "help") || !strcmp(word, "version"))
		return error_set(error, EINVAL, "unexpected '%s'; did you mean --%s?", word, word);
	if (*word && !word[strspn(word, "0123456789")])
		return error_set(error, EINVAL, "unexpected '%s'; did you mean -p %s?", word, word);
	if (!options->has_subcommand && format_by_ending(word))
		return error_set(
			error, EINVAL,
			"unexpected '%s'; put -o before it to write it, or bpfprof report to read it",
			word);
	for (enum subcommand i = 0; i < NR_SUBCOMMANDS && !options->has_subcommand; i++)
		suggestion_offer(&suggestion, subcommands[i].name);
	if (suggestion.name && !strcmp(suggestion.name, word))
		return error_set(error, EINVAL, "'%s' goes before the options: bpfprof %s ...",
				 word, word);
	if (suggestion.name)
		return error_set(
			error, EINVAL,
			"unexpected '%s'; did you mean bpfprof %s? To start a command, put -- before it",
			word, suggestion.name);
	return error_set(error, EINVAL, "unexpected '%s'; to start a command, put -- before it",
			 word);
}

static int take_command(struct options *options, char **words, struct error *error)
{
	if (!*words)
		return 0;
	if (strcmp(*words, "--"))
		return refuse_word(options, *words, error);
	if (!words[1])
		return error_set(error, EINVAL, "no command after --");
	options->command = words + 1;
	return 0;
}

static int check_run(const struct options *options, struct error *error)
{
	const struct record_options *record = &options->record;
	int targets = !!record->pids.count + !!record->tids.count + !!options->command +
		      !!record->cgroup + !!record->container + record->all;

	if (options->subcommand == SUBCOMMAND_DOCTOR && options->command)
		return error_set(error, EINVAL, "doctor starts no command; give it -p PID");
	if (options->subcommand == SUBCOMMAND_DUMP && (options->command || !targets))
		return error_set(error, EINVAL, "expected bpfprof dump -p PID, or -t TID");
	if (targets > 1 || (!targets && options->subcommand != SUBCOMMAND_DOCTOR))
		return error_set(
			error, EINVAL,
			"%s: give one of -p PID, -t TID, --cgroup PATH, --container ID, -a or -- COMMAND; see bpfprof --help",
			targets ? "more than one kind of target" : "no target");
	if (!!options->frequency_period + !!record->period + !!record->event_period > 1)
		return error_set(error, EINVAL, "-F, --interval and -c all set the rate; give one");
	if (record->mode != MODE_CPU && !record->event->class->is_timer)
		return error_set(error, EINVAL,
				 "--mode %s measures time, and does not go with -e %s",
				 mode_names[record->mode], record->event->name);
	if (options->no_children && (record->cgroup || record->container || record->all))
		return error_set(error, EINVAL, "--no-children goes with -p or a command");
	if (options->rotate && !options->output_dir)
		return error_set(error, EINVAL,
				 "--rotate needs --output-dir DIR as the only output");
	if (options->rotate && options->outputs.count)
		return error_set(error, EINVAL, "--rotate goes with --output-dir, and not with -o");
	return 0;
}

static int check_files(const struct options *options, struct error *error)
{
	size_t count = options->inputs.count;

	if (options->subcommand == SUBCOMMAND_REPORT ?
		    !count :
		    count != (options->subcommand == SUBCOMMAND_DIFF ? 2 : 1))
		return error_set(error, EINVAL, "expected bpfprof %s %s",
				 subcommands[options->subcommand].name,
				 subcommands[options->subcommand].operands);
	vec_for_each(path, &options->outputs) {
		const struct format *format = format_for_path(*path, options->format);

		if (options->subcommand == SUBCOMMAND_DIFF && !format->write_diff)
			return error_set(error, EINVAL,
					 "a diff cannot be written as %s; use top, folded or html",
					 format->name);
	}
	return 0;
}

static int check_view(const struct options *options, struct error *error)
{
	if (options->view.user_only && options->view.kernel_only)
		return error_set(error, EINVAL, "-U and -K together leave nothing to show");
	if (options->view.kernel_only && options->view.frames == FRAMES_INTERP)
		return error_set(error, EINVAL,
				 "-K and --frames interp together leave nothing to show");
	return 0;
}

static void choose_rate(struct options *options)
{
	struct record_options *record = &options->record;
	u64 frequency = options->command ? DEFAULT_COMMAND_FREQUENCY : DEFAULT_FREQUENCY;

	if (options->frequency_period)
		record->period = options->frequency_period;
	if (record->event->class->is_timer && record->event_period) {
		record->period = record->event_period; /* cpu-clock counts nanoseconds */
		record->event_period = 0;
	}
	if (!record->period && !record->event_period && !record->event->class->is_countable)
		record->period = NSEC_PER_SEC / frequency;
}

/*
 * Decides what the run collects: what the view shows, and what the output formats need. A recording
 * needs everything, whatever the view leaves out.
 */
static void plan_run(struct options *options)
{
	struct record_options *record = &options->record;
	const struct view *view = &options->view;
	unsigned int needs =
		options_needs(options) | (options->shows_hottest ? top_format.needs : 0);
	bool all = needs & NEEDS_ALL;
	bool waits = record->mode != MODE_CPU;

	choose_rate(options);
	record->follow_children = !options->no_children && !record->tids.count;
	record->kernel_stacks = all || !view->user_only;
	record->thread_names = needs & NEEDS_IDS || view->threads;
	/* Only an interpreter's walker reads a thread's name, and tells a wait for its lock. */
	record->interpreters = all || waits || record->thread_names ||
			       (!view->kernel_only && view->frames != FRAMES_NATIVE);
	record->user_stacks = record->interpreters || !view->kernel_only;
	record->lines = needs & NEEDS_LINES || view->lines;
	record->thread_ids = needs & NEEDS_IDS || view->threads || (waits && needs & NEEDS_WAITERS);
	record->process_ids = needs & NEEDS_IDS || view->group_by == GROUP_BY_PID;
	record->command_lines = all || view->group_by == GROUP_BY_CMDLINE;
	record->cgroups = all || needs & NEEDS_CGROUPS || view->group_by == GROUP_BY_CGROUP;
	record->details = all;
	record->timeline = needs & NEEDS_SAMPLES;
	record->is_live = all || options->rotate || options->subcommand == SUBCOMMAND_TOP;
	record->memory = needs & NEEDS_MEMORY && !options->no_memory;
	vec_push(&record->debug_dirs, NULL);
}

/* A dump is a single instant of a wall-clock profile, with lines, IDs and command lines. */
static void plan_dump(struct options *options)
{
	struct record_options *record = &options->record;

	options->view.lines = true;
	record->mode = MODE_WALL;
	record->period = NSEC_PER_SEC / DEFAULT_COMMAND_FREQUENCY;
	plan_run(options);
	record->thread_names = true;
	record->snapshot = record->thread_ids = record->process_ids = record->command_lines = true;
}

static char **take_subcommand(struct options *options, char **words)
{
	for (enum subcommand i = 0; *words && i < NR_SUBCOMMANDS; i++) {
		if (strcmp(*words, subcommands[i].name))
			continue;
		options->subcommand = i;
		options->has_subcommand = true;
		return words + 1;
	}
	return words;
}

/* Input files and options may be mixed. Advances @words past all that it has taken. */
static int take_options(struct options *options, setting_list *given, char ***words,
			struct error *error)
{
	for (;;) {
		int used = parse_options(options, given, *words, error);

		if (used < 0)
			return used;
		*words += used;
		if (!**words || !subcommands[options->subcommand].reads_files)
			return 0;
		if (!strcmp(**words, "--"))
			break;
		vec_push(&options->inputs, *(*words)++);
	}
	while (*++*words)
		vec_push(&options->inputs, **words);
	return 0;
}

static int take_all(struct options *options, setting_list *given, char **words, struct error *error)
{
	if (take_options(options, given, &words, error))
		return -EINVAL;
	if (options->help || options->version)
		return 0;
	if (take_command(options, words, error))
		return -EINVAL;
	if (!options->config_path)
		return 0;
	return config_read(&options->config, options->config_path, error) ?:
		       apply_config(options, given, error);
}

int parse_command_line(struct options *options, char **words, struct error *error)
{
	struct record_options *record = &options->record;
	setting_list given = {};
	int err;

	*options = (struct options){
		.record = { .event = &cpu_clock,
			    .max_depth = DEFAULT_MAX_DEPTH,
			    .memory_limit = DEFAULT_MEMORY_LIMIT },
		.view.open_source = open_source_as_sudo_user,
	};
	err = take_all(options, &given, take_subcommand(options, words), error);
	vec_deinit(&given);
	if (err)
		return -EINVAL;
	if (options->help || options->version)
		return 0;
	if (choose_outputs(options, error))
		return -EINVAL;

	if (subcommands[options->subcommand].reads_files) {
		vec_append(&options->filter.pids, record->pids.items, record->pids.count);
		vec_append(&options->filter.tids, record->tids.items, record->tids.count);
		return check_files(options, error) ?: check_view(options, error);
	}
	if (check_run(options, error) || check_view(options, error))
		return -EINVAL;
	if (options->subcommand == SUBCOMMAND_DUMP)
		plan_dump(options);
	else
		plan_run(options);
	return 0;
}
