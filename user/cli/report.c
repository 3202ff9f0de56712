// SPDX-License-Identifier: BSD-2-Clause
#include "cli/report.h"

int run_report(struct options *options)
{
	return EXIT_FAILURE;
}

int run_diff(struct options *options)
{
	return EXIT_FAILURE;
}

int run_info(struct options *options)
{
	return EXIT_FAILURE;
}
