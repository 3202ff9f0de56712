// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/trees.h"

#include "base/text.h"
#include "report/html/palette.h"
#include "report/rows.h"
#include "report/unnamed.h"

#define SHAPE (TREE_PROCESSES | TREE_ALL_SITES)

/* A function is told from a process of the same name by its shade. */
struct page_label {
	u32 text;
	u32 shade;
};

/* Where a frame is. */
struct place {
	u32 file;
	u32 module;
};

/* One tree on its way into the columns. */
struct tree_writer {
	struct page *page;
	const struct view *view;
	struct row_finder finder;
	u32 *labels; /* by label of the tree: that of the page */
};

/* @function is the label of the same frame without its line, or NO_LABEL if it has none. */
static u32 add_label(struct page *page, const char *text, u32 shade, u32 function,
		     const char *source)
{
	struct page_label label = { intern_string(&page->texts, text), shade };
	u32 count = page->labels.count, id = intern(&page->labels, &label, sizeof(label));
	size_t length = drawn_length(text, shade);
	struct columns *columns = &page->columns;
	char *name __free = NULL;

	if (id < count)
		return id;
	name = xstrndup(text, length);
	column_add_text(columns, "label.name", name);
	column_add_text(columns, "label.suffix", text + length);
	column_add_text(columns, "label.source", source);
	column_add_number(columns, "label.function", function == NO_LABEL ? 0 : id - function);
	column_add_number(columns, "label.shade", shade);
	column_add_number(columns, "label.state",
			  shade == FRAME_STATE ? state_of_frame_name(text) : STATE_RUNNING);
	return id;
}

u32 page_task_label(struct page *page, const char *text)
{
	return add_label(page, text, SHADE_TASK, NO_LABEL, "");
}

/* @source is the frame or the thread of @profile that @label is named after. */
static u32 map_label(struct tree_writer *writer, u32 label, const struct profile *profile,
		     u32 source)
{
	const char *text = call_tree_label_text(writer->finder.tree, label);
	char *name __free = NULL, *line __free = NULL;
	struct view without_lines = *writer->view;
	const struct frame *frame;
	u32 function = NO_LABEL;

	if (call_tree_label(writer->finder.tree, label)->type != LABEL_FRAME)
		return page_task_label(writer->page, text);
	frame = profile_frame(profile, source);
	if (frame->short_file && frame->line && !frame_is_unnamed(profile, frame)) {
		without_lines.lines = false;
		name = view_frame_label(&without_lines, profile, source);
		line = xasprintf("%s:%u", spelling_of_file(&writer->view->spelling, profile, frame),
				 frame->line);
		function = add_label(writer->page, name, frame->kind, NO_LABEL, "");
	}
	return add_label(writer->page, text, frame->kind, function, line ?: "");
}

static void add_nodes(struct tree_writer *writer)
{
	const struct call_tree *tree = writer->finder.tree;
	struct columns *columns = &writer->page->columns;
	u64 *labels __free = xcalloc(tree->nodes.count, sizeof(u64));
	u64 *ups __free = xcalloc(tree->nodes.count, sizeof(u64));

	for (u32 node = ROOT_NODE + 1; node < tree->nodes.count; node++) {
		labels[node] = writer->labels[call_tree_node(tree, node)->label];
		ups[node] = node - call_tree_node(tree, node)->parent;
	}
	column_add_numbers(columns, COLUMN_OF("node.label", writer->view->frames), labels,
			   tree->nodes.count);
	column_add_numbers(columns, COLUMN_OF("node.up", writer->view->frames), ups,
			   tree->nodes.count);
}

/* The root's label, which is 0, stands for no caller. */
static void add_row(struct tree_writer *writer, const char *column, u32 node, struct row row)
{
	u64 numbers[] = { node, row.caller == NO_LABEL ? 0 : writer->labels[row.caller],
			  writer->labels[row.label] };

	column_add_numbers(&writer->page->columns, column, numbers, ARRAY_SIZE(numbers));
}

/* Most nodes count in the row of their own label, so only the others are listed. */
static void add_rows(struct tree_writer *writer)
{
	const struct call_tree *tree = writer->finder.tree;
	bool *is_leaf __free = xcalloc(tree->nodes.count, sizeof(*is_leaf));
	const struct page *page = writer->page;

	for (enum diff_side side = first_side(page); side < NR_SIDES; side++)
		for (u32 site = 0; site < page->profiles[side]->sites.count; site++)
			is_leaf[page->site_nodes[writer->view->frames][side][site]] = true;
	for (u32 node = ROOT_NODE + 1; node < tree->nodes.count; node++) {
		struct row own = node_row(&writer->finder, node);
		struct row self = is_leaf[node] ? self_row(&writer->finder, node) : own;

		if (own.caller != NO_LABEL)
			add_row(writer, COLUMN_OF("rows.node", writer->view->frames), node, own);
		if (self.caller != own.caller || self.label != own.label)
			add_row(writer, COLUMN_OF("rows.self", writer->view->frames), node, self);
	}
}

static u32 add_place(struct page *page, const struct frame *frame)
{
	const struct profile *profile = page->profiles[AFTER];
	const char *file = spelling_of_file(&page->view->spelling, profile, frame);
	const char *path = profile_string(profile, profile_module(profile, frame->module)->path);
	struct place place = { frame->file ?: frame->short_file, frame->module };
	u32 count = page->places.count, id = intern(&page->places, &place, sizeof(place));

	if (id == count) {
		column_add_text(&page->columns, "place.file", file);
		column_add_text(&page->columns, "place.module", base_name(path));
	}
	return id;
}

/*
 * Functions of one name may be in several files or modules, but few are. So a node's place is
 * written, plus one, only where it differs from that of the label's previous node, or else 0.
 */
static void add_places(struct tree_writer *writer)
{
	struct page *page = writer->page;
	const struct call_tree *tree = writer->finder.tree;
	u32 *by_frame __free = xcalloc(page->profiles[AFTER]->frames.count, sizeof(u32));
	u32 *by_label __free = xcalloc(page->labels.count, sizeof(u32));
	u64 *changes __free = xcalloc(tree->nodes.count, sizeof(u64));

	for (u32 node = ROOT_NODE + 1; node < tree->nodes.count; node++) {
		u32 *last = &by_label[writer->labels[call_tree_node(tree, node)->label]];
		u32 frame = tree->node_frames.items[node];

		if (frame == NOT_A_FRAME)
			continue;
		if (!by_frame[frame])
			by_frame[frame] =
				1 + add_place(page, profile_frame(page->profiles[AFTER], frame));
		if (*last != by_frame[frame])
			changes[node] = *last = by_frame[frame];
	}
	column_add_numbers(&page->columns, COLUMN_OF("node.place", writer->view->frames), changes,
			   tree->nodes.count);
}

static void add_tree(struct page *page, const struct view *view)
{
	const struct profile *profile = page->profiles[AFTER];
	struct tree_writer writer = { .page = page, .view = view };
	struct traits *traits __free = NULL;
	struct call_tree tree;

	call_tree_init(&tree, profile, view, SHAPE | TREE_FRAMES);
	traits = find_traits(&tree, profile, view);
	writer.finder = (struct row_finder){ &tree, traits };
	writer.labels = xcalloc(tree.labels.count, sizeof(u32));
	for (u32 label = 0; label < tree.labels.count; label++)
		writer.labels[label] =
			map_label(&writer, label, profile, tree.label_sources.items[label]);
	swap(page->site_nodes[view->frames][AFTER], tree.site_nodes);
	add_nodes(&writer);
	add_rows(&writer);
	add_places(&writer);
	free(writer.labels);
	call_tree_deinit(&tree);
}

static void add_diff_tree(struct page *page, const struct view *view)
{
	struct tree_writer writer = { .page = page, .view = view };
	struct diff diff;

	diff_init(&diff, page->profiles[BEFORE], page->profiles[AFTER], view, SHAPE);
	writer.finder = (struct row_finder){ &diff.tree, diff.traits.items };
	writer.labels = xcalloc(diff.tree.labels.count, sizeof(u32));
	for (u32 label = 0; label < diff.tree.labels.count; label++)
		writer.labels[label] =
			map_label(&writer, label, page->profiles[diff.label_sides.items[label]],
				  diff.tree.label_sources.items[label]);
	for (enum diff_side side = 0; side < NR_SIDES; side++)
		swap(page->site_nodes[view->frames][side], diff.site_nodes[side]);
	add_nodes(&writer);
	add_rows(&writer);
	free(writer.labels);
	diff_deinit(&diff);
}

/* A bit for each choice that shows frames, and not the same ones as another choice. */
static unsigned int useful_choices(const struct page *page)
{
	bool has_interpreted = false, hides_some = false;
	unsigned int choices = 0;

	if (page->view->kernel_only)
		return 0;
	for (enum diff_side side = first_side(page); side < NR_SIDES; side++) {
		const struct profile *profile = page->profiles[side];

		for (u32 id = 0; id < profile->frames.count; id++) {
			const struct frame *frame = profile_frame(profile, id);

			has_interpreted |= frame_is_interpreted(frame);
			hides_some |= frame->role != ROLE_NONE || frame_is_unnamed(profile, frame);
		}
	}
	if (has_interpreted)
		choices |= 1U << FRAMES_MIXED | 1U << FRAMES_INTERP | 1U << FRAMES_NATIVE;
	if (hides_some)
		choices |= 1U << FRAMES_MIXED | 1U << FRAMES_ALL;
	return choices;
}

void page_add_trees(struct page *page)
{
	unsigned int choices = useful_choices(page) | 1U << page->view->frames;

	page_task_label(page, "all");
	column_add_number(&page->columns, "view.choices", choices);
	for (enum frame_choice choice = 0; choice < NR_FRAME_CHOICES; choice++) {
		struct view view = *page->view;

		if (!(choices >> choice & 1))
			continue;
		view.frames = choice;
		view.lines = true;
		view.threads = false;
		view = tidy_view(&view);
		if (page->profiles[BEFORE])
			add_diff_tree(page, &view);
		else
			add_tree(page, &view);
	}
}

void page_deinit(struct page *page)
{
	columns_deinit(&page->columns);
	string_table_deinit(&page->texts);
	intern_table_deinit(&page->labels);
	intern_table_deinit(&page->places);
	for (enum frame_choice choice = 0; choice < NR_FRAME_CHOICES; choice++)
		for (enum diff_side side = 0; side < NR_SIDES; side++)
			free(page->site_nodes[choice][side]);
}
