// SPDX-License-Identifier: BSD-2-Clause
#include "format/folded/writer.h"

#include "format/folded/frame.h"

#include "report/diff.h"

struct line_weights {
	u64 of[NR_SIDES];
};

struct folder {
	bool is_inverted;
	VEC(char) line;
	struct string_table stacks;
	VEC(struct line_weights) weights; /* by number in @stacks */
};

static void folder_deinit(struct folder *folder)
{
	vec_deinit(&folder->line);
	vec_deinit(&folder->weights);
	string_table_deinit(&folder->stacks);
}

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

/*
 * Readers drop the blanks around a stack, and take "# " for the start of a comment. A leaf that
 * ends in a space and a number would be the first weight of a diff.
 */
static void protect_ends(char *line)
{
	size_t nr_hashes = strspn(line, "#");
	char *space;

	if (*line == ' ' || (nr_hashes && strchr(" ", line[nr_hashes])))
		*line = '_';
	space = strrchr(line, ' ');
	if (space && (!space[1] || is_folded_count(space + 1)))
		*space = '_';
}

static void reverse_bytes(char *start, char *end)
{
	while (end - start > 1) {
		char byte = *start;

		*start++ = *--end;
		*end = byte;
	}
}

static void reverse_labels(char *line)
{
	reverse_bytes(line, line + strlen(line));
	for (char *end; *line; line = end + !!*end) {
		end = strchrnul(line, ';');
		reverse_bytes(line, end);
	}
}

/* Returns the weights of the stack that the labels have made. */
static struct line_weights *end_line(struct folder *folder)
{
	u32 id;

	vec_push(&folder->line, '\0');
	if (folder->is_inverted)
		reverse_labels(folder->line.items);
	protect_ends(folder->line.items);

	id = intern_string(&folder->stacks, folder->line.items);
	folder->line.count = 0;
	if (id == folder->weights.count)
		vec_push(&folder->weights, (struct line_weights){});
	return &folder->weights.items[id];
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Whole lines are sorted, weights and all, as sort(1) would. That spoils @stacks as a table. */
static void print_lines(struct folder *folder, FILE *out, bool is_diff)
{
	for (size_t i = 0; i < folder->weights.count; i++) {
		const u64 *weights = folder->weights.items[i].of;
		char **line = &folder->stacks.strings.items[i];
		char *stack __free = *line;

		*line = is_diff ? xasprintf("%s %llu %llu\n", stack, weights[BEFORE],
					    weights[AFTER]) :
				  xasprintf("%s %llu\n", stack, weights[AFTER]);
	}
	vec_sort(&folder->stacks.strings, compare_lines);
	vec_for_each(line, &folder->stacks.strings)
		if (fputs(*line, out) == EOF)
			break;
}

/* Making a call tree first would take half as long again. */
void write_folded(FILE *out, const struct profile *profile, const struct view *view)
{
	char **labels __free = xcalloc(profile->frames.count, sizeof(*labels));
	struct folder folder = { .is_inverted = view->invert };
	frame_list frames = {};

	for (u32 id = 0; id < profile->sites.count; id++) {
		const struct site *site = profile_site(profile, id);

		if (!profile->weights.items[id])
			continue;
		view_stack(view, profile, site->stack, &frames);
		if (!lacks_process(view, profile, site->thread, &frames))
			add_new_label(&folder, view_process_label(view, profile, site->thread));
		if (view->threads)
			add_new_label(&folder, view_thread_label(profile, site->thread));
		vec_for_each(frame, &frames) {
			if (!labels[*frame])
				labels[*frame] =
					without_semicolons(view_frame_label(view, profile, *frame));
			add_label(&folder, labels[*frame]);
		}
		end_line(&folder)->of[AFTER] += profile->weights.items[id];
	}
	print_lines(&folder, out, false);

	for (u32 frame = 0; frame < profile->frames.count; frame++)
		free(labels[frame]);
	vec_deinit(&frames);
	folder_deinit(&folder);
}

static void add_path(struct folder *folder, const struct call_tree *tree, u32 node)
{
	VEC(u32) path = {};

	for (; node != ROOT_NODE; node = call_tree_node(tree, node)->parent)
		vec_push(&path, node);
	while (path.count)
		add_label(folder, call_tree_text(tree, path.items[--path.count]));
	vec_deinit(&path);
}

/* What rounding takes from one line is given to the next, so that the total stays right. */
static u64 scaled_self(const struct diff *diff, enum diff_side side, u32 node, double *carry)
{
	u64 weight = diff->weights[side][node].self;
	double exact = diff_self(diff, side, node) + *carry;

	if (!weight || diff->scale[side] == 1)
		return weight;
	weight = round_weight(exact);
	*carry = exact - (double)weight;
	return weight;
}

void write_folded_diff(FILE *out, const struct profile *before, const struct profile *after,
		       const struct view *view)
{
	double carries[NR_SIDES] = {};
	struct folder folder = { .is_inverted = view->invert };
	struct diff diff;

	diff_init(&diff, before, after, view, TREE_PROCESSES | TREE_KNOWN_ONLY);
	vec_for_each(label, &diff.tree.texts.strings)
		without_semicolons(*label);
	for (u32 node = 0; node < diff.tree.nodes.count; node++) {
		struct line_weights *weights;

		if (!diff.tree.weights.items[node].self)
			continue;
		add_path(&folder, &diff.tree, node);
		weights = end_line(&folder);
		for (enum diff_side side = 0; side < NR_SIDES; side++)
			weights->of[side] += scaled_self(&diff, side, node, &carries[side]);
	}
	print_lines(&folder, out, true);
	folder_deinit(&folder);
	diff_deinit(&diff);
}
