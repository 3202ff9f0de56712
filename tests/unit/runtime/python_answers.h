/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads what python_answers.py prints when $PYTHON runs it, or else /usr/bin/python3. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

static inline bool read_integer(FILE *answers, long *value)
{
	char word[24];

	if (fscanf(answers, "%23s ", word) != 1)
		return false;
	*value = strtol(word, NULL, 10);
	return true;
}

static inline long next_integer(FILE *answers)
{
	long value = 0;

	assert_true(read_integer(answers, &value));
	return value;
}

/* The first answer is Python's minor version, which goes into @minor. */
static inline FILE *ask_python(const char *question, u32 *minor)
{
	FILE *answers;

	shell("'%s' -I tests/unit/runtime/python_answers.py %s >$T/answers",
	      getenv("PYTHON") ?: "/usr/bin/python3", question);
	answers = fopen(scratch_path("answers"), "r");
	assert_non_null(answers);
	*minor = next_integer(answers);
	return answers;
}
