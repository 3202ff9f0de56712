// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/source.h"

/*
 * Without a limit, a line is hot if it is among the HOTTEST_LINES by self, or has MIN_PERCENT in
 * total.
 */
#define HOTTEST_LINES 20
#define MIN_PERCENT 0.5

#define CONTEXT_LINES 3
#define MAX_FILES_READ 500
#define TOO_MANY_FILES "only 500 files are read"

/* Line 0 stands for the whole file. */
struct place {
	u32 path;
	u32 line;
};

struct place_row {
	struct place place;
	struct node_weights weights;
	u32 frame;	 /* the first frame that was seen at this place */
	u32 counted_for; /* the last site that was added to the total */
	bool is_hot;
	/* A distribution's paths are relative, and its sources are seldom installed. */
	bool is_relative;
};

static void count_place(struct listing *listing, struct intern_table *places,
			struct place_row found, bool is_innermost)
{
	u64 weight = profile_weight(listing->profile, found.counted_for);
	u32 id = intern(places, &found.place, sizeof(found.place));
	bool is_new = id >= listing->rows.count;
	struct place_row *row;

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
			struct place_row found = { .place = { frame->file ?: frame->short_file,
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
	const struct place_row *x = a, *y = b;

	return compare(x->place.path, y->place.path) ?: compare(x->place.line, y->place.line);
}

static int compare_weights(const void *a, const void *b)
{
	const struct place_row *x = a, *y = b;
	int by_self = compare(y->weights.self, x->weights.self);

	return by_self ?: compare(y->weights.total, x->weights.total) ?: compare_places(x, y);
}

static int compare_files(const void *a, const void *b)
{
	const struct place_row *x = *(const struct place_row *const *)a,
			       *y = *(const struct place_row *const *)b;
	int by_self = compare(y->weights.self, x->weights.self);

	return by_self ?: compare(x->is_relative, y->is_relative) ?: compare_weights(x, y);
}

/* Leaves the rows sorted by place, so that each file's row is followed by the rows of its lines. */
static void mark_hot(struct listing *listing)
{
	u64 limit = listing->view->limit, rank = 0;
	struct place_row *file = NULL;

	vec_sort(&listing->rows, compare_weights);
	vec_for_each(row, &listing->rows) {
		bool has_share =
			100 * (double)row->weights.total >= MIN_PERCENT * (double)listing->total;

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

void listing_init(struct listing *listing, const struct profile *profile, const struct view *view)
{
	*listing = (struct listing){ profile, view, .total = profile_total_weight(profile) };
	count_lines(listing);
	mark_hot(listing);
	vec_for_each(row, &listing->rows)
		if (row->is_hot && !row->place.line)
			vec_push(&listing->files, row);
	vec_sort(&listing->files, compare_files);
	listing->hidden = listing->total - listing->unplaced;
}

void listing_deinit(struct listing *listing)
{
	vec_deinit(&listing->files);
	vec_deinit(&listing->rows);
}

/* The short path is tried too, for a profile that has come from another machine to a checkout. */
static void open_file(const struct listing *listing, const struct place_row *row,
		      struct excerpt *excerpt)
{
	const struct profile *profile = listing->profile;
	const char *near = profile_string(profile, profile_frame(profile, row->frame)->short_file);
	struct source_file *file = &excerpt->file;
	int errnum = source_file_init(file, excerpt->path, listing->view);

	if (errnum == ENOENT && *near != '/' && !source_file_init(file, near, listing->view))
		excerpt->near_path = near;
	else if (errnum)
		excerpt->problem = source_problem(errnum);
	excerpt->is_modified =
		file->text && profile->metadata.start && file->modified > profile->metadata.start;
}

/* @row is NULL for a line without samples. Returns false if the file has no such line either. */
static bool add_line(struct listing *listing, struct excerpt *excerpt, u32 number,
		     const struct place_row *row)
{
	const struct profile *profile = listing->profile;
	struct excerpt_line line = { .number = number };

	line.text = source_line(&excerpt->file, number, &line.length);
	if (!line.text && !row)
		return false;
	line.is_cut = line.length > MAX_LINE_LENGTH;
	line.length = min(line.length, (size_t)MAX_LINE_LENGTH);
	if (row) {
		line.weights = row->weights;
		line.function = profile_string(profile, profile_frame(profile, row->frame)->name);
		listing->hidden -= row->weights.self;
	}
	excerpt->is_short |= excerpt->file.text && !line.text;
	vec_push(&excerpt->lines, line);
	return true;
}

static void add_lines(struct listing *listing, const struct place_row *whole,
		      struct excerpt *excerpt)
{
	const struct place_row *end = listing->rows.items + listing->rows.count, *next = whole + 1;
	u64 added = 0; /* the number of the last line so far */

	for (const struct place_row *hot = whole + 1; hot < end && hot->place.line; hot++) {
		u64 line = hot->place.line, last = min(line + CONTEXT_LINES, (u64)~0U);
		u64 first = max(line - min(line, (u64)CONTEXT_LINES), added + 1);

		first -= first == added + 2; /* a gap of one line is not worth leaving out */
		for (u64 number = first; hot->is_hot && number <= last; number++) {
			while (next < end && next->place.line && next->place.line < number)
				next++;
			if (add_line(listing, excerpt, number,
				     next < end && next->place.line == number ? next : NULL))
				added = number;
		}
	}
}

bool listing_next(struct listing *listing, struct excerpt *excerpt)
{
	const struct place_row *whole;

	source_file_deinit(&excerpt->file);
	vec_deinit(&excerpt->lines);
	if (listing->nr_read == listing->files.count)
		return false;
	whole = listing->files.items[listing->nr_read++];
	*excerpt = (struct excerpt){ .path = profile_string(listing->profile, whole->place.path),
				     .weights = whole->weights };
	if (listing->nr_read > MAX_FILES_READ)
		excerpt->problem = TOO_MANY_FILES;
	else
		open_file(listing, whole, excerpt);
	add_lines(listing, whole, excerpt);
	return true;
}
