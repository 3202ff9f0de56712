// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/doctor/doctor.h"
#include "cli/dump.h"
#include "cli/info.h"
#include "cli/options/command_line.h"
#include "cli/record.h"
#include "cli/report.h"

/*
 * Fills closed standard descriptors, so that a file that we open cannot become standard error.
 * /dev/null is opened read-only, so writes still fail as they would on a closed descriptor.
 */
static void fill_closed_streams(void)
{
	for (int fd = 0; fd <= 2; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			exit(EXIT_FAILURE);
}

/* Without this warning, a mistyped folder would show only as missing names. */
static void warn_of_missing_debug_dirs(const struct options *options)
{
	vec_for_each(dir, &options->record.debug_dirs)
		if (*dir && access(*dir, F_OK))
			log_warning("--debug-dir %s is of no use: %s", *dir, strerror(errno));
}

static int run(struct options *options)
{
	int status = EXIT_SUCCESS;
	struct error error;

	if (options->help)
		print_help(stdout, options);
	else if (options->version)
		puts("bpfprof " VERSION);
	else if (options->subcommand == SUBCOMMAND_REPORT || options->subcommand == SUBCOMMAND_DIFF)
		status = run_report(options);
	else if (options->subcommand == SUBCOMMAND_INFO)
		status = run_info(options);
	else if (options->subcommand == SUBCOMMAND_DUMP)
		status = run_dump(options);
	else if (options->subcommand == SUBCOMMAND_DOCTOR)
		status = run_doctor(options);
	else
		status = run_record(options);

	if (fflush(stdout) && error_from_errno(&error, "cannot write standard output"))
		return console_fail(&error, EXIT_FAILURE);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error error;
	int status;

	fill_closed_streams();
	if (parse_command_line(&options, argv + (argc > 0), &error)) {
		status = console_fail(&error, EXIT_USAGE);
	} else {
		console_init(options.verbose ? LOG_DEBUG : options.quiet ? LOG_WARNING : LOG_NOTE);
		warn_of_missing_debug_dirs(&options);
		status = run(&options);
	}
	options_deinit(&options);
	return status;
}
