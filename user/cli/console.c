// SPDX-License-Identifier: BSD-2-Clause
#include "cli/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/utf8.h"
#include "report/text/columns.h"

#define PREFIX "bpfprof: "
#define ERASE_LINE "\r\033[K"

static bool progress_shown; /* guarded by the lock of stderr */

void console_say(const char *format, ...)
{
	char line[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	make_printable(line); /* the line may hold untrusted names */

	flockfile(stderr);
	fprintf(stderr, "%s" PREFIX "%s\n", progress_shown ? ERASE_LINE : "", line);
	progress_shown = false;
	funlockfile(stderr);
}

void print_line(const char *format, ...)
{
	char line[8192];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	make_printable(line);
	puts(line);
}

int console_fail(const struct error *error, int status)
{
	console_say("%s", error->message);
	return status;
}

static int terminal_width(void)
{
	struct winsize size = {};

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return size.ws_col ?: 80;
}

void console_hide_progress(void)
{
	flockfile(stderr);
	if (progress_shown)
		fputs(ERASE_LINE, stderr);
	progress_shown = false;
	funlockfile(stderr);
}

void console_show_lines(char *text)
{
	int width = terminal_width();

	console_hide_progress();
	while (text && *text) {
		char *line = strsep(&text, "\n");

		cut_to_columns(line, width);
		fprintf(stderr, "%s\n", line);
	}
}

void console_show_progress(const char *text)
{
	int width;

	if (!log_enabled(LOG_NOTE) || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	/* A line that wraps could not be erased. */
	width = terminal_width() - (int)sizeof(PREFIX);

	flockfile(stderr);
	fprintf(stderr, ERASE_LINE PREFIX "%.*s\r", max(width, 0), text);
	progress_shown = true;
	funlockfile(stderr);
}

static void print_log_line(enum log_level level, const char *line)
{
	console_say("%s%s", level == LOG_WARNING ? "warning: " : "", line);
}

static void out_of_memory(void)
{
	console_say("out of memory");
	_exit(EXIT_FAILURE);
}

void console_init(enum log_level most_detailed)
{
	log_set_handler(print_log_line, most_detailed);
	set_out_of_memory_handler(out_of_memory);
}
