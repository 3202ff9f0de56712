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
	int fd; /* readable when there is a key or a signal for us */
	int signal_fd;
	bool has_keys;
	bool is_ours;
	struct termios original;
	unsigned int height; /* of the window */
	unsigned int width;
	unsigned int pane_lines;
};

/* Whether standard output is a terminal that can do this. */
bool screen_is_possible(void);

/*
 * Call it before any thread or command is started: it blocks signals, and if standard input is the
 * terminal, replaces that by /dev/null. Returns -1 and sets errno on failure.
 */
int screen_init(struct screen *screen);
void screen_deinit(struct screen *screen);

/* Gives the terminal back, with the cursor where the pane was. */
void screen_close(struct screen *screen);

/*
 * Opens the pane, with up to @kept_lines above it, and follows the window's size and job control.
 * Returns true if the pane is new, and so empty.
 */
bool screen_keep_up(struct screen *screen, unsigned int kept_lines);

/* The next one that was typed, or -1. */
int screen_key(struct screen *screen);

/* Fills the pane with lines of printable text, which it spoils. Line @title is highlighted. */
void screen_draw(struct screen *screen, char *text, unsigned int title, char *footer);
