// SPDX-License-Identifier: BSD-2-Clause
#include "format/folded/writer.h"

#include "format/folded/frame.h"

#include "report/diff.h"

struct line_weights {
	u64 of[NR_SIDES];
};

struct folder {
	bool is_inverted;
	VEC(const char *) labels; /* of the current stack, leaf first */
	VEC(char) line;
	struct string_table stacks;
	VEC(struct line_weights) weights; /* by number in @stacks */
};

static void folder_deinit(struct folder *folder)
{
	vec_deinit(&folder->labels);
	vec_deinit(&folder->line);
	vec_deinit(&folder->weights);
	string_table_deinit(&folder->stacks);
}

/* Folded text has no escapes, so a semicolon in a name becomes a colon. */
static char *without_semicolons(char *label)
{
	for (char *c = label; (c = strchr(c, ';')); c++)
		*c = ':';
	return label;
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

/* Joins @labels to a line and empties them. Returns the weights of that stack. */
static struct line_weights *end_line(struct folder *folder)
{
	size_t count = folder->labels.count;
	u32 id;

	for (size_t i = 0; i < count; i++) {
		const char *label = folder->labels.items[folder->is_inverted ? i : count - 1 - i];

		if (i)
			vec_push(&folder->line, ';');
		vec_append(&folder->line, label, strlen(label));
	}
	vec_push(&folder->line, '\0');
	protect_ends(folder->line.items);

	id = intern_string(&folder->stacks, folder->line.items);
	folder->line.count = folder->labels.count = 0;
	if (id == folder->weights.count)
		vec_push(&folder->weights, (struct line_weights){});
	return &folder->weights.items[id];
}

#define ENDING_SIZE 48 /* for two weights, each after a space, and a newline */

struct line {
	const char *stack;
	size_t length;
	const struct line_weights *weights;
};

static char *format_ending(char ending[ENDING_SIZE], const struct line *line, bool is_diff)
{
	const u64 *weights = line->weights->of;

	if (is_diff)
		snprintf(ending, ENDING_SIZE, " %llu %llu\n", weights[BEFORE], weights[AFTER]);
	else
		snprintf(ending, ENDING_SIZE, " %llu\n", weights[AFTER]);
	return ending;
}

/* Whole lines are compared, weights and all, as sort(1) would. */
static int compare_lines(const void *left, const void *right, void *is_diff)
{
	const struct line *lines[] = { left, right };
	size_t common = min(lines[0]->length, lines[1]->length);
	int order = memcmp(lines[0]->stack, lines[1]->stack, common);
	char rests[2][2 * ENDING_SIZE], ending[ENDING_SIZE];

	if (order)
		return order;
	/* One stack begins the other, and the next byte nearly always decides. */
	order = compare((u8)(lines[0]->stack[common] ?: ' '), (u8)(lines[1]->stack[common] ?: ' '));
	if (order)
		return order;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		snprintf(rests[i], sizeof(rests[i]), "%.*s%s", ENDING_SIZE,
			 lines[i]->stack + common,
			 format_ending(ending, lines[i], *(bool *)is_diff));
	return strcmp(rests[0], rests[1]);
}

/* The lines are never put together, since a second copy of each stack can double the heap. */
static void print_lines(const struct folder *folder, FILE *out, bool is_diff)
{
	size_t count = folder->weights.count;
	struct line *lines __free = xcalloc(count, sizeof(*lines));
	char ending[ENDING_SIZE];

	for (size_t i = 0; i < count; i++) {
		const char *stack = folder->stacks.strings.items[i];

		lines[i] = (struct line){ stack, strlen(stack), &folder->weights.items[i] };
	}
	qsort_r(lines, count, sizeof(*lines), compare_lines, &is_diff);
	for (size_t i = 0; i < count; i++)
		if (fputs(lines[i].stack, out) == EOF ||
		    fputs(format_ending(ending, &lines[i], is_diff), out) == EOF)
			break;
}

/* Works from the sites directly. Building a call tree first would take 50% longer. */
void write_folded(FILE *out, const struct profile *profile, const struct view *view)
{
	char **labels __free = xcalloc(profile->frames.count, sizeof(*labels));
	struct folder folder = { .is_inverted = view->invert };
	frame_list frames = {};

	for (u32 id = 0; id < profile->sites.count; id++) {
		const struct site *site = profile_site(profile, id);
		char *process __free = NULL, *thread __free = NULL;

		if (!profile_weight(profile, id))
			continue;
		view_stack(view, profile, site->stack, &frames);
		for (size_t i = frames.count; i--;) {
			char **label = &labels[frames.items[i]];

			*label = *label ?:
					  without_semicolons(
						  view_frame_label(view, profile, frames.items[i]));
			vec_push(&folder.labels, *label);
		}
		if (view->threads) {
			thread = view_thread_label(profile, site->thread);
			vec_push(&folder.labels, without_semicolons(thread));
		}
		if (!lacks_process(view, profile, site->thread, &frames)) {
			process = view_process_label(view, profile, site->thread);
			vec_push(&folder.labels, without_semicolons(process));
		}
		end_line(&folder)->of[AFTER] += profile_weight(profile, id);
	}
	print_lines(&folder, out, false);

	for (u32 frame = 0; frame < profile->frames.count; frame++)
		free(labels[frame]);
	vec_deinit(&frames);
	folder_deinit(&folder);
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
		for (u32 at = node; at != ROOT_NODE; at = call_tree_node(&diff.tree, at)->parent)
			vec_push(&folder.labels, call_tree_text(&diff.tree, at));
		weights = end_line(&folder);
		for (enum diff_side side = 0; side < NR_SIDES; side++)
			weights->of[side] += scaled_self(&diff, side, node, &carries[side]);
	}
	print_lines(&folder, out, true);
	folder_deinit(&folder);
	diff_deinit(&diff);
}
