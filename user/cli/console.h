/* SPDX-License-Identifier: BSD-2-Clause */
/* Lines for people. Messages go to standard error, with a progress line under them on a terminal.
 */
#pragma once

#include "base/error.h"
#include "base/log.h"

#define EXIT_USAGE 2

/* Makes the console the handler of the log, and of running out of memory. */
void console_init(enum log_level most_detailed);

/* Printed whatever the level of detail. */
void console_say(const char *format, ...) __printf(1, 2);

/* A line of standard output. Any argument may be someone else's text. */
void print_line(const char *format, ...) __printf(1, 2);

/* Prints the error and returns @status. */
int console_fail(const struct error *error, int status);

/* Does nothing unless notes are shown, and we are in a terminal's foreground. */
void console_show_progress(const char *text);
