/* SPDX-License-Identifier: BSD-2-Clause */
/* The result of a check of the machine, and its remedy. */
#pragma once

#include "source/options.h"

enum verdict {
	VERDICT_OK,
	VERDICT_WARNING, /* sampling works, but something is out of reach */
	VERDICT_FAILED,
	VERDICT_SKIPPED,
};

struct finding {
	enum verdict verdict;
	char text[1024];
	const char *remedy; /* a string constant, or NULL */
};

/* Checks the machine for the run that @options describe. An empty entry ends a table of checks. */
struct check {
	const char *name;
	void (*run)(const struct record_options *options, struct finding *finding);
};

void finding_set(struct finding *finding, enum verdict verdict, const char *remedy,
		 const char *format, ...) __printf(4, 5);

#define found_ok(finding, ...) finding_set(finding, VERDICT_OK, NULL, __VA_ARGS__)
#define found_warning(finding, remedy, ...) \
	finding_set(finding, VERDICT_WARNING, remedy, __VA_ARGS__)
#define found_failure(finding, remedy, ...) \
	finding_set(finding, VERDICT_FAILED, remedy, __VA_ARGS__)
