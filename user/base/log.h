/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages for the user that are not failures. The code that owns the terminal sets the handler. */
#pragma once

#include "base/types.h"

enum log_level {
	LOG_WARNING, /* the profile has lost something */
	LOG_NOTE,    /* what is going on; silenced by -q */
	LOG_DEBUG,   /* shown by -v */
};

/* @handler gets one line without its newline, from any thread. */
void log_set_handler(void (*handler)(enum log_level level, const char *line),
		     enum log_level most_detailed);
bool log_enabled(enum log_level level);
void log_line(enum log_level level, const char *format, ...) __printf(2, 3);

#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_note(...) log_line(LOG_NOTE, __VA_ARGS__)
#define log_debug(...) log_line(LOG_DEBUG, __VA_ARGS__)

#define log_warning_once(...)                                             \
	do {                                                              \
		static bool said_;                                        \
		if (!__atomic_exchange_n(&said_, true, __ATOMIC_RELAXED)) \
			log_warning(__VA_ARGS__);                         \
	} while (0)
