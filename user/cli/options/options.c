// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/options.h"

const struct subcommand_spec subcommands[NR_SUBCOMMANDS] = {
	[SUBCOMMAND_RECORD] = { "record", "TARGET", "sample, and write a profile", false,
				"  sudo bpfprof -o profile.html -- make\n"
				"  sudo bpfprof -p 1234 -d 10 | flamegraph.pl > profile.svg\n" },
	[SUBCOMMAND_REPORT] = { "report", "FILE...",
				"convert, filter or merge recordings and folded files", true,
				"  bpfprof report run.bpfprof -o run.html\n"
				"  bpfprof report run.bpfprof --time 20-25 -f tree\n" },
	[SUBCOMMAND_DIFF] = { "diff", "BEFORE AFTER", "what changed", true,
			      "  bpfprof diff old.bpfprof new.bpfprof -o diff.html\n" },
	[SUBCOMMAND_INFO] = { "info", "FILE", "what a recording holds and what it cost", true,
			      "  bpfprof info run.bpfprof\n" },
	[SUBCOMMAND_TOP] = { "top", "TARGET", "a live table", false,
			     "  sudo bpfprof top -p 1234\n" },
	[SUBCOMMAND_DUMP] = { "dump", "-p PID", "every thread's stack, once", false,
			      "  sudo bpfprof dump -p 1234 --frames interp\n" },
	[SUBCOMMAND_DOCTOR] = { "doctor", "[-p PID]", "what works here, and how to fix the rest",
				false, "  sudo bpfprof doctor -e cycles -p 1234\n" },
};

unsigned int options_needs(const struct options *options)
{
	unsigned int needs = options->output_dir ? options->format->needs : 0;

	if (options->subcommand == SUBCOMMAND_TOP)
		return top_format.needs;

	vec_for_each(path, &options->outputs)
		needs |= format_for_path(*path, options->format)->needs;
	return needs;
}

void options_deinit(struct options *options)
{
	vec_deinit(&options->record.pids);
	vec_deinit(&options->record.tids);
	vec_deinit(&options->record.debug_dirs);
	vec_for_each(spec, &options->record.eval_specs)
		eval_spec_deinit(spec);
	vec_deinit(&options->record.eval_specs);
	vec_deinit(&options->filter.pids);
	vec_deinit(&options->filter.tids);
	vec_deinit(&options->filter.names);
	vec_deinit(&options->filter.focus);
	vec_deinit(&options->filter.ignore);
	vec_deinit(&options->filter.roots);
	vec_deinit(&options->inputs);
	vec_deinit(&options->outputs);
	config_deinit(&options->config);
}
