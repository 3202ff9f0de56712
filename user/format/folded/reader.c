// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads folded text, ours or another tool's. Each distinct stack becomes one sample. What a frame
 * means depends on the whole file, so the lines are first collected in a tree of plain strings.
 */

#include "base/line_reader.h"
#include "base/log.h"
#include "base/text.h"
#include "base/u64map.h"
#include "format/folded/frame.h"
#include "format/folded/writer.h"
#include "format/format.h"
#include "profile/folded_owner.h"

#define BLANKS " \t\f\v\032" /* \032 is the end-of-file mark of DOS */
#define DIGITS "0123456789"
#define MAX_NODES (1U << 25)
#define ROOT 0

/*
 * One byte of gzip can unpack to a thousand distinct calls. In a real profile, it is less than one.
 */
#define ALWAYS_NODES (1U << 21)
#define NODES_PER_BYTE 4

struct node {
	u32 parent;
	u32 text;
	u32 first_child; /* or ROOT */
	u32 count;	 /* if a line ends here, the index of its count plus one */
};

struct count {
	u64 whole;
	double fraction; /* under 1 */
};

struct reader {
	struct line_reader lines;
	const struct input *input;
	struct error *error;
	struct string_table texts;
	VEC(struct node) nodes;
	struct u64map later_children; /* by parent and text; a line adds one at most */
	VEC(struct count) counts;
	long double total;
	u64 nr_stacks;
	u64 nr_with_two_counts;
};

static struct node *node_at(const struct reader *reader, u32 id)
{
	return &reader->nodes.items[id];
}

static u32 new_node(struct reader *reader, u32 parent, u32 text)
{
	vec_push(&reader->nodes, (struct node){ .parent = parent, .text = text });
	return reader->nodes.count - 1;
}

static u32 add_child(struct reader *reader, u32 parent, u32 text)
{
	u32 first = node_at(reader, parent)->first_child;
	struct u64map_slot *slot;

	if (first == ROOT) {
		first = new_node(reader, parent, text);
		node_at(reader, parent)->first_child = first;
	}
	if (node_at(reader, first)->text == text)
		return first;
	slot = u64map_insert(&reader->later_children, (u64)parent << 32 | text);
	slot->value = slot->value ?: new_node(reader, parent, text);
	return slot->value;
}

static void add_weight(struct reader *reader, struct node *node, long double weight)
{
	struct count *count;

	if (!node->count) {
		vec_push(&reader->counts, (struct count){});
		node->count = reader->counts.count;
	}
	count = &reader->counts.items[node->count - 1];
	weight += count->fraction;
	count->whole += (u64)weight;
	count->fraction = (double)(weight - (u64)weight);
}

static int bad_line(struct reader *reader, const char *how)
{
	return error_set(reader->error, EBADMSG, "%s, line %llu: %s", reader->input->name,
			 reader->lines.number, how);
}

static void trim_end(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
}

static char *last_word(char *text)
{
	char *word = text + strlen(text);

	while (word > text && !strchr(BLANKS, word[-1]))
		word--;
	return word;
}

/* Decimal only, though strtold() also takes "inf" and "0x1p3". A long double holds any weight. */
static bool parse_number(const char *word, long double *number)
{
	char *end;

	if (!*word || word[strspn(word, DIGITS ".eE+-")])
		return false;
	*number = strtold(word, &end);
	return !*end;
}

static int check_size(struct reader *reader)
{
	if (reader->nodes.count > MAX_NODES)
		return bad_line(reader, "the stacks so far have over 33 million distinct calls");
	if (reader->input->is_gzipped &&
	    reader->nodes.count > max((u64)ALWAYS_NODES, reader->input->size * NODES_PER_BYTE))
		return error_set(
			reader->error, EFBIG,
			"%s unpacks to over %d distinct calls a byte; if it is a profile, gunzip it first",
			reader->input->name, NODES_PER_BYTE);
	return 0;
}

static int add_stack(struct reader *reader, char *frames, long double weight)
{
	u32 node = ROOT, depth = 0;

	for (; frames; depth++) {
		const char *text = strsep(&frames, ";");

		if (depth == MAX_STACK_DEPTH)
			return bad_line(reader, "it has more than the limit of 131072 frames");
		node = add_child(reader, node, intern_string(&reader->texts, text));
	}
	reader->nr_stacks++;
	add_weight(reader, node_at(reader, node), weight);
	return check_size(reader);
}

static int read_line(struct reader *reader, char *line)
{
	char *stack, *word;
	long double weight, other;
	bool has_count;

	trim_end(line);
	stack = line + strspn(line, BLANKS);
	word = last_word(line);
	has_count = word > line && parse_number(word, &weight);
	/* A comment starts with "#". So may a name, but hardly with "# ". */
	if (!*stack ||
	    (*stack == '#' && (!has_count || strspn(stack + strspn(stack, "#"), BLANKS))))
		return 0;
	if (!has_count)
		return error_set(
			reader->error, EBADMSG,
			"%s, line %llu: expected a stack and its count, such as 'a;b 12' or 'a;b 1.5', but it ends in '%s'",
			reader->input->name, reader->lines.number,
			word + strlen(word) - min(strlen(word), (size_t)40));
	if (weight < 0)
		return bad_line(reader, "its count is negative");
	reader->total += weight;
	if (reader->total >= MAX_WEIGHT - 1)
		return bad_line(reader, "the counts are too large; their sum must be under 2^62");

	*word = '\0';
	trim_end(stack);
	word = last_word(stack);
	reader->nr_with_two_counts +=
		word > stack && is_folded_count(word) && parse_number(word, &other);
	return add_stack(reader, stack, weight);
}

static int read_lines(struct reader *reader)
{
	char *line;

	while ((line = line_reader_next(&reader->lines)))
		if (read_line(reader, line))
			return -EBADMSG;
	if (reader->lines.error)
		return bad_line(reader, reader->lines.error);
	if (!reader->nr_stacks)
		return error_set(reader->error, ENODATA,
				 "%s holds no stacks, only blank lines or comments",
				 reader->input->name);
	if (reader->nr_with_two_counts == reader->nr_stacks)
		return error_set(
			reader->error, EBADMSG,
			"%s has two counts on every line, as a diff has; give it to flamegraph.pl, or give the two profiles to bpfprof diff",
			reader->input->name);
	return 0;
}

/* The largest fraction first, and then by the order of the file. */
static int compare_fractions(const void *a, const void *b)
{
	const struct count *x = *(struct count *const *)a, *y = *(struct count *const *)b;

	return compare(y->fraction, x->fraction) ?: compare(x, y);
}

/* Rounds up just enough of the counts to keep their total right. */
static void round_counts(struct reader *reader)
{
	VEC(struct count *) uneven = {};
	size_t nr_dropped = 0;
	double spare = 0.5;

	vec_for_each(count, &reader->counts) {
		spare += count->fraction;
		if (count->fraction)
			vec_push(&uneven, count);
	}
	vec_sort(&uneven, compare_fractions);
	for (size_t i = 0; i < uneven.count; i++) {
		uneven.items[i]->whole += i < (size_t)spare;
		nr_dropped += !uneven.items[i]->whole;
	}
	if (nr_dropped)
		log_warning(
			"%s: the counts of %zu of its stacks are under 1, and have gone to others; multiply all counts to keep them",
			reader->input->name, nr_dropped);
	vec_deinit(&uneven);
}

static const char *text_of(const struct reader *reader, const struct node *node)
{
	return reader->texts.strings.items[node->text];
}

static struct owner_style find_owner_style(const struct reader *reader)
{
	struct owner_style style = {};

	for (u32 id = ROOT + 1; id < reader->nodes.count; id++) {
		const struct node *node = node_at(reader, id),
				  *parent = node_at(reader, node->parent);

		if (node->parent == ROOT && node->count)
			owner_style_add(&style, text_of(reader, node), NULL);
		else if (parent->parent == ROOT)
			owner_style_add(&style, text_of(reader, parent),
					is_folded_function(text_of(reader, parent)) ?
						NULL :
						text_of(reader, node));
	}
	return style;
}

static void fill_profile(const struct reader *reader, struct profile *profile)
{
	u32 *frames __free = add_folded_frames(profile, &reader->texts);
	struct site *sites __free = xcalloc(reader->nodes.count, sizeof(*sites)); /* by node */
	struct owner_style style = find_owner_style(reader);

	for (u32 id = ROOT + 1; id < reader->nodes.count; id++) {
		const struct node *node = node_at(reader, id);
		const char *text = text_of(reader, node);
		struct timed_sample sample = {};
		struct site *site = &sites[id];

		*site = sites[node->parent];
		if (node->parent == ROOT && is_folded_function(text)) {
			site->thread = profile_add_thread(
				profile, (struct thread){ .spelling = SPELLING_NO_PROCESS });
			site->stack = profile_add_call(profile, EMPTY_STACK, frames[node->text]);
		} else if (node->parent == ROOT) {
			site->thread =
				profile_add_thread(profile, folded_process(&style, profile, text));
		} else if (owner_style_has_threads(&style) &&
			   node_at(reader, node->parent)->parent == ROOT) {
			struct thread process = *profile_thread(profile, site->thread);

			site->thread =
				profile_add_thread(profile, folded_thread(profile, process, text));
		} else {
			site->stack = profile_add_call(profile, site->stack, frames[node->text]);
		}
		sample.values[WEIGHT] =
			node->count ? reader->counts.items[node->count - 1].whole : 0;
		if (!sample.values[WEIGHT])
			continue;
		sample.site = profile_add_site(profile, site->thread, site->stack, NO_LABELS);
		profile_add_sample(profile, &sample);
	}
}

static bool is_binary(const struct input *input)
{
	size_t nr_controls = 0;

	for (const char *c = input->head; c < input->head + input->head_size; c++)
		nr_controls += (u8)*c < ' ' && (!*c || !strchr("\t\n\r\033", *c));
	return nr_controls > 1 + input->head_size / 32;
}

static int read_folded(struct input *input, struct profile *profile, struct error *error)
{
	struct reader reader = { .lines = { .in = input->file,
					    .encoding = encoding_from_bom(input->head,
									  input->head_size) },
				 .input = input,
				 .error = error };
	int err;

	new_node(&reader, ~0U, ~0U);
	err = read_lines(&reader);
	/* Any bytes can be a name, so a file is called binary only after it has failed as text. */
	if (err && reader.lines.encoding == ENCODING_UTF8 && is_binary(input))
		err = error_set(
			error, EBADMSG, "%s is binary data, not a recording or folded text; %s",
			input->name,
			has_prefix(input->head, "PERFILE2") ?
				"fold a perf.data file with perf script | stackcollapse-perf.pl" :
				"unpack it or convert it; UTF-16 text needs a byte order mark");
	/* The last count may lack digits, and the lines are sorted, so a part would mislead. */
	if (input->is_cut)
		err = error_set(error, EBADMSG, "%s is a gzip file that is cut off; copy it again",
				input->name);
	else if (!input->head_size)
		err = error_set(error, ENODATA, "%s is empty", input->name);
	if (!err) {
		round_counts(&reader);
		fill_profile(&reader, profile);
	}
	line_reader_deinit(&reader.lines);
	string_table_deinit(&reader.texts);
	vec_deinit(&reader.nodes);
	u64map_deinit(&reader.later_children);
	vec_deinit(&reader.counts);
	return err;
}

/* Folded text has no signature, and so no probe. It gets each input that no probe accepts. */
const struct format folded_format = {
	.name = "folded",
	.endings = { ".folded", ".txt" },
	.read = read_folded,
	.write = write_folded,
	.write_diff = write_folded_diff,
};
