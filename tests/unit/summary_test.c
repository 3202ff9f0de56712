// SPDX-License-Identifier: BSD-2-Clause
/* The messages at the end of a run. */
#include <stdio.h>

#include "base/log.h"
#include "cli/summary.h"
#include "unit.h"

static char said[1024];

static void hear(enum log_level level, const char *line)
{
	size_t used = strlen(said);

	snprintf(said + used, sizeof(said) - used, "%s\n", line);
}

/* Checks the closing messages of a run with @count samples written and @count lost. */
static void expect_said(u64 count, const char *text)
{
	struct record_stats stats = { .nr_samples = count, .statistics[STAT_LOST] = count };

	*said = '\0';
	log_set_handler(hear, LOG_NOTE);
	say_closing(&stats, NULL);
	expect(strstr(said, text), "'%s' is not in: %s", text, said);
}

static void only_one_is_singular(void **state)
{
	expect_said(0, "0 samples in ");
	expect_said(1, "1 sample in ");
	expect_said(2, "2 samples in ");
	expect_said(1, "1 sample did not fit");
	expect_said(2, "2 samples did not fit");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_one_is_singular) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
