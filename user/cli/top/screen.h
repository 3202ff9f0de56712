/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A pane at the bottom of the terminal on standard output, and the keys that are typed there.
 *
 * The lines above the pane go on scrolling, and the cursor stays among them. So our warnings and a
 * started command's output need no relay: they are seen as they come, and reach the scrollback.
 */
#pragma once

#include <termios.h>

#include "base/types.h"

struct screen {
	int fd; /* readable when a key or a signal is pending */
	int signal_fd;
	bool has_keys;
	bool is_open; /* the pane is on the terminal */
	struct termios original;
	unsigned int height; /* of the window */
	unsigned int width;
	unsigned int pane_lines;
};

/* Whether standard output is a terminal that can show the pane. */
bool screen_is_possible(void);

/*
 * Call this before any thread or command is started: it blocks signals, and if standard input is
 * the terminal, replaces standard input by /dev/null. Returns -1 and sets errno on failure.
 */
int screen_init(struct screen *screen);
void screen_deinit(struct screen *screen);

/* Removes the pane and restores the terminal's modes, with the cursor where the pane was. */
void screen_close(struct screen *screen);

/*
 * Opens the pane, with up to @kept_lines above it, and follows the window's size and job control.
 * Returns true if the pane is new, and so empty.
 */
bool screen_update(struct screen *screen, unsigned int kept_lines);

/* Returns the next key that was typed, 0 for an escape sequence, or -1 if there is none. */
int screen_key(struct screen *screen);

/*
 * Fills the pane with the lines of @text, and puts @footer on its last line. Both must be
 * printable, and both are modified. Line number @title is highlighted.
 */
void screen_draw(struct screen *screen, char *text, unsigned int title, char *footer);
