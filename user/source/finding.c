// SPDX-License-Identifier: BSD-2-Clause
#include "source/finding.h"

#include <stdarg.h>
#include <stdio.h>

void finding_set(struct finding *finding, enum verdict verdict, const char *remedy,
		 const char *format, ...)
{
	va_list args;

	finding->verdict = verdict;
	finding->remedy = remedy;
	va_start(args, format);
	vsnprintf(finding->text, sizeof(finding->text), format, args);
	va_end(args);
}
