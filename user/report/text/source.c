// SPDX-License-Identifier: BSD-2-Clause
/*
 * The hot lines of the hot files, with the text around them. A sample is self weight of the
 * innermost frame that has a line. So a line of a script owns the interpreter's work for it, and a
 * system call's line owns the kernel's.
 */
#include "report/call_tree.h"
#include "report/reports.h"
#include "report/text/columns.h"
#include "report/text/source_file.h"
#include "report/text/table.h"

/*
 * Without a limit, a line is hot if it is among the HOTTEST_LINES by self, or has MIN_PERCENT in
 * total.
 */
#define HOTTEST_LINES 20
#define MIN_PERCENT 0.5

#define CONTEXT_LINES 3
#define MAX_FILES_READ 500
#define MAX_LINE_LENGTH 4096

/* Line 0 stands for the whole file. */
struct place {
	u32 path;
	u32 line;
};

struct row {
	struct place place;
	struct node_weights weights;
	u32 frame;	 /* the first frame that was seen at this place */
	u32 counted_for; /* the last site that was added to the total */
	bool is_hot;
	/* A distribution's paths are relative, and its sources are seldom installed. */
	bool is_relative;
};

struct listing {
	FILE *out;
	const struct profile *profile;
	const struct view *view;
	struct table table;
	VEC(struct row) rows;
	u64 unplaced; /* the weight of samples with no line */
	u64 shown;    /* the self weight that has been printed */
	u32 nr_files; /* that have been printed */
};

static void count_place(struct listing *listing, struct intern_table *places, struct row found,
			bool is_innermost)
{
	u64 weight = profile_weight(listing->profile, found.counted_for);
	u32 id = intern(places, &found.place, sizeof(found.place));
	bool is_new = id >= listing->rows.count;
	struct row *row;

	if (is_new)
		vec_push(&listing->rows, found);
	row = &listing->rows.items[id];
	if (is_innermost)
		row->weights.self += weight;
	if (is_new || row->counted_for != found.counted_for)
		row->weights.total += weight;
	row->counted_for = found.counted_for;
}

static void count_lines(struct listing *listing)
{
	const struct profile *profile = listing->profile;
	struct intern_table places = {};
	frame_list frames = {};

	for (u32 site = 0; site < profile->sites.count; site++) {
		bool is_innermost = true;

		if (!profile_weight(profile, site))
			continue;
		view_stack(listing->view, profile, profile_site(profile, site)->stack, &frames);
		for (size_t i = frames.count; i--;) {
			const struct frame *frame = profile_frame(profile, frames.items[i]);
			struct row found = { .place = { frame->file ?: frame->short_file,
							frame->line },
					     .frame = frames.items[i],
					     .counted_for = site };

			if (!found.place.path || !found.place.line)
				continue;
			count_place(listing, &places, found, is_innermost);
			found.place.line = 0;
			count_place(listing, &places, found, is_innermost);
			is_innermost = false;
		}
		if (is_innermost)
			listing->unplaced += profile_weight(profile, site);
	}
	intern_table_deinit(&places);
	vec_deinit(&frames);
}

static int compare_places(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return compare(x->place.path, y->place.path) ?: compare(x->place.line, y->place.line);
}

static int compare_weights(const void *a, const void *b)
{
	const struct row *x = a, *y = b;
	int by_self = compare(y->weights.self, x->weights.self);

	return by_self ?: compare(y->weights.total, x->weights.total) ?: compare_places(x, y);
}

static int compare_files(const void *a, const void *b)
{
	const struct row *x = *(const struct row *const *)a, *y = *(const struct row *const *)b;
	int by_self = compare(y->weights.self, x->weights.self);

	return by_self ?: compare(x->is_relative, y->is_relative) ?: compare_weights(x, y);
}

/* Leaves the rows sorted by place, so that each file's row is followed by the rows of its lines. */
static void mark_hot(struct listing *listing)
{
	u64 limit = listing->view->limit, rank = 0;
	struct row *file = NULL;

	vec_sort(&listing->rows, compare_weights);
	vec_for_each(row, &listing->rows) {
		bool has_share =
			100 * (double)row->weights.total >= MIN_PERCENT * listing->table.total;

		if (row->place.line)
			row->is_hot = rank++ < (limit ?: HOTTEST_LINES) || (!limit && has_share);
	}
	vec_sort(&listing->rows, compare_places);
	vec_for_each(row, &listing->rows) {
		row->is_relative = *profile_string(listing->profile, row->place.path) != '/';
		if (!row->place.line)
			file = row;
		else if (file)
			file->is_hot |= row->is_hot;
	}
}

/* The short path is tried too, for a profile that has come from another machine to a checkout. */
static void open_file(struct listing *listing, const struct row *row, struct source_file *file)
{
	const struct profile *profile = listing->profile;
	const char *path = profile_string(profile, row->place.path);
	const char *near = profile_string(profile, profile_frame(profile, row->frame)->short_file);
	int errnum;

	fputc('\n', listing->out);
	print_text(listing->out, path);
	fprintf(listing->out, ": %s total, %s self\n",
		share_cell(&listing->table, (double)row->weights.total).text,
		share_cell(&listing->table, (double)row->weights.self).text);
	if (listing->nr_files++ >= MAX_FILES_READ) {
		fprintf(listing->out, "No text: only %d files are read\n", MAX_FILES_READ);
		return;
	}
	errnum = source_file_init(file, path, listing->view);
	if (errnum == ENOENT && *near != '/' && !source_file_init(file, near, listing->view)) {
		fputs("Text from ./", listing->out);
		print_text(listing->out, near);
		fputc('\n', listing->out);
	} else if (errnum) {
		fprintf(listing->out, "No text: %s\n", source_problem(errnum));
	}
	if (file->text && profile->metadata.start && file->modified > profile->metadata.start)
		fputs("The file was modified after the run began, so this may not be the text that ran\n",
		      listing->out);
}

static void print_columns(FILE *out, const char *total, const char *self, const char *line)
{
	fprintf(out, "%*s %*s %6s", SHARE_WIDTH, total, SHARE_WIDTH, self, line);
}

/* @row is NULL for a line that has no samples, and @text for one that the file does not have. */
static void print_line(struct listing *listing, u32 number, const struct row *row, const char *text,
		       size_t length)
{
	struct cell total = {}, self = {}, line;
	FILE *out = listing->out;

	if (row) {
		total = share_cell(&listing->table, (double)row->weights.total);
		self = share_cell(&listing->table, (double)row->weights.self);
		listing->shown += row->weights.self;
	}
	snprintf(line.text, sizeof(line.text), "%u", number);
	print_columns(out, total.text, self.text, line.text);
	if (text && length) {
		fputs("  ", out);
		print_expanded(out, text, min(length, (size_t)MAX_LINE_LENGTH));
		fputs(length > MAX_LINE_LENGTH ? "..." : "", out);
	} else if (!text && row) {
		fputs("  [in ", out);
		print_text(out, profile_string(listing->profile,
					       profile_frame(listing->profile, row->frame)->name));
		fputc(']', out);
	}
	fputc('\n', out);
}

static void print_file(struct listing *listing, const struct row *whole)
{
	const struct row *end = listing->rows.items + listing->rows.count, *next = whole + 1;
	struct source_file file = {};
	bool is_short = false;
	u64 printed = 0;

	open_file(listing, whole, &file);
	print_columns(listing->out, "TOTAL", "SELF", "LINE");
	fputc('\n', listing->out);
	for (const struct row *hot = whole + 1; hot < end && hot->place.line; hot++) {
		u64 line = hot->place.line, last = min(line + CONTEXT_LINES, (u64)~0U);
		u64 first = max(line - min(line, (u64)CONTEXT_LINES), printed + 1);

		first -= first == printed + 2; /* show a gap of one line, instead of "..." */
		for (u64 number = first; hot->is_hot && number <= last; number++) {
			size_t length = 0;
			const char *text = source_line(&file, number, &length);
			const struct row *row;

			while (next < end && next->place.line && next->place.line < number)
				next++;
			row = next < end && next->place.line == number ? next : NULL;
			if (!text && !row)
				continue;
			if (text && printed && number > printed + 1)
				fprintf(listing->out, "%*s\n", 2 * SHARE_WIDTH + 8, "...");
			print_line(listing, number, row, text, length);
			is_short |= file.text && !text;
			printed = number;
		}
	}
	if (is_short)
		fprintf(listing->out, "The file ends at line %u, so it is not the one that ran\n",
			file.number - 1);
	source_file_deinit(&file);
}

void write_source(FILE *out, const struct profile *profile, const struct view *view)
{
	struct listing listing = { .out = out, .profile = profile, .view = view };
	u64 total = profile_total_weight(profile), rest;
	VEC(const struct row *) files = {};

	listing.table = table_for(&profile->metadata, (double)total);
	count_lines(&listing);
	mark_hot(&listing);
	vec_for_each(row, &listing.rows)
		if (row->is_hot && !row->place.line)
			vec_push(&files, row);
	vec_sort(&files, compare_files);

	print_heading(out, &profile->metadata, total);
	vec_for_each(file, &files)
		print_file(&listing, *file);
	rest = total - listing.unplaced - listing.shown;
	if (rest || listing.unplaced)
		fputc('\n', out);
	if (rest)
		fprintf(out, "Not shown: lines with %s of SELF\n",
			share_cell(&listing.table, (double)rest).text);
	if (listing.unplaced)
		fprintf(out,
			"No source line: %s; native code needs debug information (-g), and folded text --lines\n",
			share_cell(&listing.table, (double)listing.unplaced).text);
	vec_deinit(&files);
	vec_deinit(&listing.rows);
}
