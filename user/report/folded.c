// SPDX-License-Identifier: BSD-2-Clause
/* Folded stacks: "process;root;...;leaf WEIGHT", merged and sorted. */
#include "report/format.h"

struct folder {
	const struct profile *profile;
	const struct view *view;
	char **labels; /* by frame, made when first needed */
	frame_list frames;
	VEC(char) line;
	struct string_table stacks;
	VEC(u64) weights; /* by number in @stacks */
};

/* The format has no escapes. */
static char *without_semicolons(char *label)
{
	for (char *c = label; (c = strchr(c, ';')); c++)
		*c = ':';
	return label;
}

static void add_label(struct folder *folder, const char *label)
{
	if (folder->line.count)
		vec_push(&folder->line, ';');
	vec_append(&folder->line, label, strlen(label));
}

static void add_new_label(struct folder *folder, char *label)
{
	add_label(folder, without_semicolons(label));
	free(label);
}

static const char *frame_label(struct folder *folder, u32 frame)
{
	if (!folder->labels[frame])
		folder->labels[frame] =
			without_semicolons(view_frame_label(folder->view, folder->profile, frame));
	return folder->labels[frame];
}

/* To flamegraph.pl, a leaf that ends in a space and a number is the first weight of a diff. */
static void protect_leaf(char *line)
{
	char *space = strrchr(line, ' ');

	if (space && space[1] && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
}

static void fold(struct folder *folder, u32 thread, u32 stack, u64 weight)
{
	u32 id;

	folder->line.count = 0;
	add_new_label(folder, view_process_label(folder->view, folder->profile, thread));
	if (folder->view->threads)
		add_new_label(folder, view_thread_label(folder->profile, thread));
	view_stack(folder->view, folder->profile, stack, &folder->frames);
	vec_for_each(frame, &folder->frames)
		add_label(folder, frame_label(folder, *frame));
	vec_push(&folder->line, '\0');
	protect_leaf(folder->line.items);

	id = intern_string(&folder->stacks, folder->line.items);
	if (id == folder->weights.count)
		vec_push(&folder->weights, 0);
	folder->weights.items[id] += weight;
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Whole lines are sorted, weights and all, as sort(1) would. That spoils @stacks as a table. */
static void print_lines(struct folder *folder, FILE *out)
{
	for (size_t i = 0; i < folder->weights.count; i++) {
		char **line = &folder->stacks.strings.items[i];
		char *stack __free = *line;

		*line = xasprintf("%s %llu\n", stack, folder->weights.items[i]);
	}
	vec_sort(&folder->stacks.strings, compare_lines);
	vec_for_each(line, &folder->stacks.strings)
		if (fputs(*line, out) == EOF)
			break;
}

static void write_folded(FILE *out, const struct profile *profile, const struct view *view)
{
	struct folder folder = {
		.profile = profile,
		.view = view,
		.labels = xcalloc(profile->frames.count, sizeof(*folder.labels)),
	};

	for (u32 site = 0; site < profile->sites.count; site++)
		if (profile->weights.items[site])
			fold(&folder, profile_site(profile, site)->thread,
			     profile_site(profile, site)->stack, profile->weights.items[site]);
	print_lines(&folder, out);

	for (u32 frame = 0; frame < profile->frames.count; frame++)
		free(folder.labels[frame]);
	free(folder.labels);
	vec_deinit(&folder.frames);
	vec_deinit(&folder.line);
	vec_deinit(&folder.weights);
	string_table_deinit(&folder.stacks);
}

const struct format folded_format = {
	.name = "folded",
	.endings = { ".folded", ".txt" },
	.write = write_folded,
};
