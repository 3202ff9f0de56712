/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints text for the user. Messages go to standard error, and on a terminal a progress line stays
 * below them.
 */
#pragma once

#include "base/error.h"
#include "base/log.h"

#define EXIT_USAGE 2

/* Installs the handlers for log messages and for running out of memory. */
void console_init(enum log_level most_detailed);

/* Prints a message on standard error, whatever the log level. */
void console_say(const char *format, ...) __printf(1, 2);

/*
 * Prints a line on standard output. Control characters are replaced, so arguments may be untrusted.
 */
void print_line(const char *format, ...) __printf(1, 2);

/* Prints the error and returns @status. */
int console_fail(const struct error *error, int status);

/* Prints printable @text on standard error, each line cut to the width. @text is modified. */
void console_show_lines(char *text);

/* Replaces the progress line. Does nothing with -q, or outside a terminal's foreground. */
void console_show_progress(const char *text);
void console_hide_progress(void);
