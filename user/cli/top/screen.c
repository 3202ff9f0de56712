// SPDX-License-Identifier: BSD-2-Clause
#include "cli/top/screen.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include "base/alloc.h"
#include "base/io.h"
#include "report/text/columns.h"

#define TERMINAL STDOUT_FILENO

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_OR_SCROLL "\033D"
#define UP "\033[A"
#define GO_TO_LINE "\033[%u;1H"
#define SCROLL_FIRST_LINES "\033[1;%ur" /* this moves the cursor too */
#define SCROLL_ALL_LINES "\033[r"
#define ERASE_LINE "\033[2K"
#define ERASE_BELOW "\033[J"
#define PLAIN "\033[m"
#define REVERSE "\033[7m"
#define REMOVE_PANE SAVE_CURSOR SCROLL_ALL_LINES RESTORE_CURSOR ERASE_BELOW

/* Terminals ignore a scrolling region of fewer lines. */
#define MIN_KEPT_LINES 2U

static struct screen *shown; /* for the handler of fatal signals */

bool screen_is_possible(void)
{
	return isatty(TERMINAL) && strcmp(getenv("TERM") ?: "", "dumb");
}

/* Job control does not apply to a terminal that is not our controlling one. */
static bool is_in_foreground(void)
{
	pid_t group = tcgetpgrp(TERMINAL);

	return group <= 0 || group == getpgrp();
}

/* A single write() is not interleaved with the output of other processes. */
static void send_text(const char *text)
{
	for (size_t left = strlen(text); left;) {
		ssize_t written = write(TERMINAL, text, left);

		if (written < 0)
			return;
		text += written;
		left -= written;
	}
}

/* Safe in a signal handler. */
static void restore(const struct screen *screen)
{
	if (!is_in_foreground())
		return;
	send_text(REMOVE_PANE);
	if (screen->has_keys)
		tcsetattr(TERMINAL, TCSANOW, &screen->original);
}

static void restore_and_die(int number)
{
	if (shown)
		restore(shown);
	raise(number);
}

/*
 * The signals that end a run cleanly are blocked and read elsewhere, so they are not listed here.
 */
static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS,  SIGILL,	SIGFPE,	 SIGABRT,
				     SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGSYS };
	struct sigaction old, action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
}

static int watch(struct screen *screen, int fd)
{
	return epoll_ctl(screen->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

static void measure(struct screen *screen, unsigned int kept_lines)
{
	struct winsize size = {};

	ioctl(TERMINAL, TIOCGWINSZ, &size);
	screen->width = size.ws_col ?: 80;
	screen->height = size.ws_row ?: 24;
	kept_lines = max(min(kept_lines, screen->height / 4), MIN_KEPT_LINES);
	screen->pane_lines = screen->height - min(kept_lines, screen->height);
}

int screen_init(struct screen *screen)
{
	int null __close = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGTSTP);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	*screen = (struct screen){
		.fd = epoll_create1(EPOLL_CLOEXEC),
		.signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
		.has_keys = (fcntl(TERMINAL, F_GETFL) & O_ACCMODE) == O_RDWR,
	};
	if (screen->fd < 0 || screen->signal_fd < 0 || watch(screen, screen->signal_fd))
		return -1;
	if (screen->has_keys && isatty(STDIN_FILENO) && dup2(null, STDIN_FILENO) < 0)
		return -1;
	measure(screen, MIN_KEPT_LINES);
	catch_fatal_signals();
	return 0;
}

/* Scrolls until there is room for the pane under the cursor. */
static void make_pane(const struct screen *screen)
{
	char *text __free = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return;
	fputs(REMOVE_PANE, out);
	for (unsigned int i = 0; i < 2 * screen->pane_lines; i++)
		fputs(i < screen->pane_lines ? DOWN_OR_SCROLL : UP, out);
	fprintf(out, SAVE_CURSOR SCROLL_FIRST_LINES RESTORE_CURSOR,
		screen->height - screen->pane_lines);
	if (!fclose(out))
		send_text(text);
}

/* Ctrl-C and Ctrl-Z still make signals, and a read does not wait. */
static void take_keys(struct screen *screen)
{
	struct termios modes = screen->original;

	modes.c_lflag &= ~(ICANON | ECHO);
	modes.c_cc[VMIN] = 0;
	modes.c_cc[VTIME] = 0;
	screen->has_keys = !tcsetattr(TERMINAL, TCSANOW, &modes);
	if (screen->has_keys)
		watch(screen, TERMINAL);
}

void screen_close(struct screen *screen)
{
	if (!screen->is_open)
		return;
	restore(screen);
	epoll_ctl(screen->fd, EPOLL_CTL_DEL, TERMINAL, NULL);
	screen->is_open = false;
	shown = NULL;
}

void screen_deinit(struct screen *screen)
{
	sigset_t signals;

	screen_close(screen);
	close_fd(&screen->signal_fd);
	close_fd(&screen->fd);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

/* Returns when we have been continued. */
static void suspend(struct screen *screen)
{
	sigset_t signals;

	screen_close(screen);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTSTP);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool screen_update(struct screen *screen, unsigned int kept_lines)
{
	struct signalfd_siginfo info;
	bool is_stale = false;

	while (read(screen->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGTSTP)
			suspend(screen);
		is_stale = true;
	}
	if (!is_in_foreground()) {
		screen_close(screen);
		return false;
	}
	if (screen->is_open && !is_stale)
		return false;

	if (!screen->is_open && tcgetattr(TERMINAL, &screen->original))
		screen->has_keys = false;
	screen->is_open = true;
	shown = screen;
	/* After SIGSTOP, which cannot be caught, the shell has set modes of its own. */
	if (screen->has_keys)
		take_keys(screen);
	measure(screen, kept_lines);
	make_pane(screen);
	return true;
}

int screen_key(struct screen *screen)
{
	u8 keys[16];
	ssize_t count;

	if (!screen->is_open || !screen->has_keys || read(TERMINAL, keys, 1) != 1)
		return -1;
	if (keys[0] != '\033')
		return keys[0];
	/* Discard the rest of an escape sequence, so that its letters are not taken as keys. */
	count = read(TERMINAL, keys, sizeof(keys));
	return count > 0 ? 0 : '\033';
}

void screen_draw(struct screen *screen, char *text, unsigned int title, char *footer)
{
	unsigned int first = screen->height - screen->pane_lines + 1;
	char *frame __free = NULL;
	size_t length;
	FILE *out = screen->is_open ? open_memstream(&frame, &length) : NULL;

	if (!out)
		return;
	fputs(SAVE_CURSOR PLAIN, out);
	for (unsigned int i = 0; i < screen->pane_lines; i++) {
		char *line = i == screen->pane_lines - 1 ? footer : strsep(&text, "\n");

		fprintf(out, GO_TO_LINE ERASE_LINE, first + i);
		if (!line)
			continue;
		/* Leave the last column empty, since some terminals scroll when it is written. */
		cut_to_columns(line, screen->width - 1);
		fprintf(out, i == title ? REVERSE "%s" PLAIN : "%s", line);
	}
	fputs(RESTORE_CURSOR, out);
	if (!fclose(out))
		send_text(frame);
}
