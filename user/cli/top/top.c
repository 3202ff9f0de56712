// SPDX-License-Identifier: BSD-2-Clause
#include "cli/top/top.h"

#include <poll.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/utf8.h"
#include "cli/summary.h"
#include "cli/top/history.h"
#include "cli/top/screen.h"
#include "output/output.h"
#include "report/json/table.h"
#include "report/text/columns.h"
#include "report/text/top.h"

#define REFRESH_INTERVAL NSEC_PER_SEC
#define PLAIN_ROWS 20

/* Above the table: room for our messages, or for a started command's output too. */
#define MESSAGE_LINES 2
#define COMMAND_LINES 6

/*
 * Besides its rows, the pane has two lines of heading, the column titles, a line for the rows that
 * are not shown, and the list of keys. Idle threads take one more.
 */
#define TITLE_LINE 2
#define LINES_BESIDE_ROWS 5U

struct live {
	const struct view *view;
	struct recorder *recorder;
	const struct command *command;
	struct history history;
	u64 refresh_time;

	bool is_json;
	bool is_interactive;
	struct screen screen;
	enum tally_order order;
	bool is_cumulative;
	bool is_paused;
	bool is_stale; /* the screen needs to be redrawn */

	/* The counts on display, which do not change during a pause. */
	struct activity recent;
	struct activity all;

	struct output output;
	FILE *out;
	int write_errno;
	bool has_printed;
};

struct live *live_new(const struct view *view, bool is_json, struct recorder *recorder,
		      const struct command *command, struct error *error)
{
	struct live *live = xmalloc(sizeof(*live));

	*live = (struct live){
		.view = view, .recorder = recorder, .command = command, .is_json = is_json
	};
	if (!output_init(&live->output, "-", &top_format, error))
		live->out = output_open(&live->output, error);
	live->is_interactive = live->out && !is_json && screen_is_possible();
	if (live->is_interactive && screen_init(&live->screen))
		error_format(error, errno, "cannot set up the terminal");
	else if (live->out)
		return live;
	live_free(live);
	return NULL;
}

void live_free(struct live *live)
{
	if (!live)
		return;
	if (live->is_interactive)
		screen_deinit(&live->screen);
	if (live->out)
		fclose(live->out);
	output_deinit(&live->output);
	history_deinit(&live->history);
	activity_deinit(&live->recent);
	activity_deinit(&live->all);
	free(live);
}

int live_fd(const struct live *live)
{
	return live->is_interactive ? live->screen.fd : -1;
}

static const struct activity *shown_activity(const struct live *live)
{
	return live->is_cumulative ? &live->all : &live->recent;
}

static void print_table(const struct live *live, FILE *out, u64 limit)
{
	const struct activity *activity = shown_activity(live);
	const struct ranking *ranking = &activity->ranking;
	const struct metadata *metadata = &live->recorder->replay.profile->metadata;
	struct table table = table_for(metadata, (double)ranking->active.total);
	char *target __free = describe_target(&live->recorder->target, live->command);
	char *rate __free = describe_rate(live->recorder->options);
	double seconds = (double)activity->duration / 1e6;

	make_printable(target);
	fprintf(out, "%s %s\n", target, rate);
	fprintf(out, "%s: %s in the %s %.1f s, %.0f samples/s, %llu lost\n",
		measure_name(metadata).text,
		ranking->active.total ? weight_cell(&table, table.total).text : "none",
		live->is_cumulative ? "whole" : "last", seconds,
		seconds > 0 ? (double)activity->nr_samples / seconds : 0,
		recorder_stats(live->recorder).statistics[STAT_LOST]);
	print_top(out, &ranking->active, metadata, live->order, limit);
	print_idle(out, ranking, metadata, 0);
}

/* Returns as much of the table as fits in the pane. The caller frees the text. */
static char *pane_text(const struct live *live)
{
	u32 beside = LINES_BESIDE_ROWS + !!shown_activity(live)->ranking.idle.total;
	u64 room = max(live->screen.pane_lines, beside + 1) - beside;
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (out) {
		print_table(live, out, min(room, live->view->limit ?: room));
		fclose(out);
	}
	return text;
}

static void draw(struct live *live)
{
	char *text __free = pane_text(live);
	char *keys __free = xasprintf("q quit   s sort by %s   c %s   p %s   r reset",
				      live->order == BY_SELF ? "total" : "self",
				      live->is_cumulative ? "recent" : "cumulative",
				      live->is_paused ? "resume (PAUSED)" : "pause");

	screen_draw(&live->screen, text, TITLE_LINE, keys);
	live->is_stale = false;
}

static void take_snapshot(struct live *live)
{
	activity_deinit(&live->recent);
	activity_deinit(&live->all);
	for (unsigned int i = 0; i < (live->is_interactive ? RECENT_INTERVALS : 1); i++)
		activity_add(&live->recent, &live->history.intervals[i]);
	if (live->is_cumulative || live->is_paused)
		activity_add(&live->all, &live->history.all);
	live->is_stale = true;
}

static void advance(struct live *live)
{
	history_advance(&live->history, live->recorder, live->view);
	if (!live->is_paused)
		take_snapshot(live);
}

/* Returns false for the key that quits. */
static bool obey_key(struct live *live, int key)
{
	bool was_paused = live->is_paused;

	switch (key) {
	case 'q':
	case 'Q':
		return false;
	case 's':
		live->order = live->order == BY_SELF ? BY_TOTAL : BY_SELF;
		break;
	case 'c':
		live->is_cumulative = !live->is_cumulative;
		break;
	case 'p':
	case ' ':
		live->is_paused = !live->is_paused;
		break;
	case 'r':
		history_advance(&live->history, live->recorder, live->view);
		history_clear(&live->history);
		live->is_paused = false;
		break;
	default:
		return true;
	}
	if (!was_paused || !live->is_paused)
		take_snapshot(live);
	live->is_stale = true;
	return true;
}

static void flush(struct live *live)
{
	if (fflush(live->out) || ferror(live->out))
		live->write_errno = errno ?: EIO;
}

static void print_json(const struct live *live, u64 limit)
{
	struct json json = { .out = live->out };

	json_start_table(&json, "top", &live->recorder->replay.profile->metadata);
	json_number(&json, "duration_us", live->recent.duration);
	json_number(&json, "elapsed_us", live->history.elapsed);
	json_number(&json, "samples", live->recent.nr_samples);
	json_number(&json, "lost", recorder_stats(live->recorder).statistics[STAT_LOST]);
	json_put_ranking(&json, &live->recent.ranking, limit);
	json_end_table(&json);
}

static void print_plain(struct live *live)
{
	u64 limit = live->view->limit ?: PLAIN_ROWS;

	if (live->has_printed && !live->is_json)
		fputc('\n', live->out);
	if (live->is_json)
		print_json(live, limit);
	else
		print_table(live, live->out, limit);
	live->has_printed = true;
	flush(live);
}

static bool is_due(struct live *live)
{
	u64 now = now_ns(), start = live->recorder->start_time;

	if (now < (live->refresh_time ?: start + REFRESH_INTERVAL) ||
	    recorder_is_behind(live->recorder))
		return false;
	live->refresh_time = now + REFRESH_INTERVAL - (now - start) % REFRESH_INTERVAL;
	/* What is left of a run that is about to end goes into the last table. */
	return recorder_deadline(live->recorder) > now + REFRESH_INTERVAL / 4;
}

/* A slow reader of standard output misses tables, and does not hold up the sampling. */
bool live_update(struct live *live)
{
	struct pollfd reader = { .fd = STDOUT_FILENO, .events = POLLOUT };
	bool is_new = is_due(live);

	poll(&reader, 1, 0);
	if (reader.revents & ~POLLOUT) {
		live->write_errno = EPIPE;
		return false;
	}
	if (is_new)
		advance(live);
	if (!live->is_interactive) {
		if (is_new && reader.revents)
			print_plain(live);
		else if (is_new)
			log_warning_once("standard output is not being read; tables are left out");
		return !live->write_errno;
	}

	live->is_stale |=
		screen_update(&live->screen, live->command->path ? COMMAND_LINES : MESSAGE_LINES);
	for (int key; (key = screen_key(&live->screen)) >= 0;)
		if (!obey_key(live, key))
			return false;
	if (live->is_stale && reader.revents)
		draw(live);
	return true;
}

/* Prints the last table as ordinary lines, which stay in the scrollback. */
static void leave_table(struct live *live)
{
	char *text __free = NULL;

	if (!live->recent.nr_samples && !live->is_paused) {
		live->is_cumulative = true;
		take_snapshot(live);
	}
	screen_close(&live->screen);
	text = pane_text(live);
	fputc('\n', live->out);
	for (char *rest = text; rest && *rest;) {
		char *line = strsep(&rest, "\n");

		cut_to_columns(line, live->screen.width);
		fprintf(live->out, "%s\n", line);
	}
	flush(live);
}

int live_finish(struct live *live, struct error *error)
{
	advance(live);
	if (live->is_interactive)
		leave_table(live);
	else if (!live->write_errno && (live->recent.nr_samples || !live->has_printed))
		print_plain(live);
	errno = live->write_errno;
	if (!errno || errno == EPIPE || errno == EINTR || live->is_interactive)
		return 0;
	return error_from_errno(error, "cannot write standard output");
}
