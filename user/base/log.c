// SPDX-License-Identifier: BSD-2-Clause
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static void (*log_handler)(enum log_level level, const char *line);
static enum log_level log_limit;

void log_set_handler(void (*handler)(enum log_level level, const char *line),
		     enum log_level most_detailed)
{
	log_handler = handler;
	log_limit = most_detailed;
}

bool log_enabled(enum log_level level)
{
	return log_handler && level <= log_limit;
}

void log_line(enum log_level level, const char *format, ...)
{
	char line[2048];
	va_list args;

	if (!log_enabled(level))
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	log_handler(level, line);
}
