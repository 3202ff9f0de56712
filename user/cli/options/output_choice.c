// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/output_choice.h"

#include <unistd.h>

/* The endings of formats that we do not write. Folded text under such a name would mislead. */
static const struct {
	const char *const *endings;
	const char *advice;
} foreign_formats[] = {
	{ (const char *const[]){ ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff",
				 ".pdf", ".ps", ".eps", ".svgz", ".htm", ".dot", NULL },
	  "for a flame graph, use .svg or .html" },
	{ (const char *const[]){ ".jfr", ".hprof", ".pstats", ".callgrind", ".cpuprofile",
				 ".nettrace", ".etl", ".pftrace", ".perfetto-trace", ".pb",
				 ".speedscope", NULL },
	  "for another viewer, use .pb.gz (pprof), .json.gz (Firefox) or .speedscope.json" },
	{ (const char *const[]){ ".csv", ".tsv", ".xls", ".xlsx", ".xml", ".yaml", ".yml", NULL },
	  "for a table that programs read, use --json and .json" },
	{ (const char *const[]){ ".zip", ".tar", ".tgz", ".xz", ".bz2", ".zst", NULL },
	  "for a small file, use .bpfprof or .folded.gz" },
};

static int check_ending(const char *path, struct error *error)
{
	if (format_by_ending(path))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(foreign_formats); i++) {
		const char *ending = find_ending(path, foreign_formats[i].endings);

		if (ending)
			return error_set(
				error, EINVAL,
				"-o %s: bpfprof writes no %s files; %s, or name a format with -f",
				path, ending, foreign_formats[i].advice);
	}
	return 0;
}

/* Whether a terminal is all that gets the default format. */
static bool defaults_to_terminal(const struct options *options)
{
	vec_for_each(path, &options->outputs)
		if (strcmp(*path, "-") && !format_by_ending(*path))
			return false;
	return isatty(STDOUT_FILENO);
}

static int choose_json(struct options *options, struct error *error)
{
	if (!options->format->as_json)
		return error_set(
			error, EINVAL,
			"--json is for the tables top, tree, source and stalls, and not for -f %s",
			options->format->name);
	options->format = options->format->as_json;
	if (!options->outputs.count || options->output_dir)
		return 0;
	vec_for_each(path, &options->outputs)
		if (format_for_path(*path, options->format) == options->format)
			return 0;
	return error_set(
		error, EINVAL,
		"--json is for tables, and the ending of %s means %s; add -o FILE.json or -o -",
		*options->outputs.items, format_by_ending(*options->outputs.items)->name);
}

int choose_outputs(struct options *options, struct error *error)
{
	enum subcommand command = options->subcommand;
	bool wants_table = options->json ||
			   (subcommands[command].reads_files && defaults_to_terminal(options));

	vec_for_each(path, &options->outputs)
		if (!options->format && check_ending(*path, error))
			return -EINVAL;
	if (!options->format)
		options->format = wants_table ? &top_format : &folded_format;
	if (!options->outputs.count && !options->output_dir && command != SUBCOMMAND_TOP)
		vec_push(&options->outputs, "-");
	options->shows_hottest = command == SUBCOMMAND_RECORD &&
				 (!options->quiet || options->verbose) && isatty(STDERR_FILENO);
	return options->json ? choose_json(options, error) : 0;
}
