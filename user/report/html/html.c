// SPDX-License-Identifier: BSD-2-Clause
/*
 * One page that needs no network: the sources in page/, and then the data. That is one upright call
 * tree, and the weight of each thread in it; the page derives every other view. page/profile.js
 * says what the columns mean.
 */
#include "base/text.h"
#include "report/diff.h"
#include "report/html/caption.h"
#include "report/html/origin.h"
#include "report/html/spans.h"
#include "report/reports.h"

static const u8 sources[] = {
#include "page/bytes.h"
};

/* A function is told from a process of the same name by its shade. */
struct page_label {
	u32 text;
	u32 shade;
};

/* Where a node's heaviest frame is. */
struct place {
	u32 file;
	u32 line;
	u32 module;
	u32 is_one_of_several;
};

struct page_site {
	u32 thread;
	u32 node;
};

struct page {
	struct columns columns;
	const struct call_tree *tree;
	struct intern_table labels;
	struct intern_table places;
	struct intern_table threads; /* by thread of the page: its number in the profile */
};

/* Interns @item, sets @id, and returns whether the item is new. */
static bool intern_new(struct intern_table *table, const void *item, size_t size, u32 *id)
{
	u32 count = table->count;

	*id = intern(table, item, size);
	return *id == count;
}

static void add_settings(struct columns *columns, const struct metadata *metadata,
			 const struct view *view)
{
	column_add_text(columns, "unit.name", metadata_unit(metadata));
	column_add_number(columns, "unit.nsec", metadata_weight_nsec(metadata));
	column_add_number(columns, "unit.period", metadata->period);
	column_add_number(columns, "folded", !*metadata_kind(metadata));
	column_add_number(columns, "view.invert", view->invert);
	column_add_number(columns, "view.limit", view->limit);
	column_add_text(columns, "ink", PALETTE_INK);
	for (u32 shade = 0; shade < NR_SHADES; shade++) {
		column_add_text(columns, "shade.name", palette[shade].name);
		column_add_text(columns, "shade.colour", palette[shade].colour);
	}
	for (enum thread_state state = 0; state < NR_STATES; state++) {
		column_add_text(columns, "state.name", state_name(state));
		column_add_text(columns, "state.colour", state_colours[state]);
	}
	column_add_number(columns, "shade.gc", FRAME_GC);
}

/* A diff has a caption for each side. A single profile counts as AFTER. */
static void add_caption(struct columns *columns, const struct profile *profile, u32 side)
{
	struct caption caption;

	caption_init(&caption, profile);
	column_add_text(columns, "title", caption.title);
	vec_for_each(fact, &caption.facts)
		column_add_text(columns, side == AFTER ? "facts" : "before.facts", *fact);
	vec_for_each(warning, &caption.warnings)
		column_add_text(columns, side == AFTER ? "warnings" : "before.warnings", *warning);
	caption_deinit(&caption);
}

static void add_node(struct page *page, u32 node, u32 shade)
{
	const struct call_node *entry = call_tree_node(page->tree, node);
	struct page_label label = { entry->label, shade };
	u32 id;

	if (intern_new(&page->labels, &label, sizeof(label), &id)) {
		const char *text = node == ROOT_NODE ? "all" : call_tree_text(page->tree, node);
		size_t length = drawn_length(text, shade);
		char *name __free = xstrndup(text, length);

		column_add_text(&page->columns, "label.name", name);
		column_add_text(&page->columns, "label.suffix", text + length);
		column_add_number(&page->columns, "label.shade", shade);
		column_add_number(&page->columns, "label.state",
				  shade == FRAME_STATE ? state_of_frame_name(text) : STATE_RUNNING);
	}
	column_add_number(&page->columns, "node.label", id);
	column_add_number(&page->columns, "node.up", node == ROOT_NODE ? 0 : node - entry->parent);
}

static void add_place(struct page *page, const struct profile *profile, const struct view *view,
		      u32 node, const struct origin *origin)
{
	struct place place = {};
	const char *file = "";
	u32 id;

	if (origin->weight) {
		const struct frame *frame = profile_frame(profile, origin->frame);

		file = spelling_of_file(&view->spelling, profile, frame);
		place = (struct place){ frame->file ?: frame->short_file, frame->line,
					frame->module,
					origin->weight < page->tree->weights.items[node].total };
	}
	if (intern_new(&page->places, &place, sizeof(place), &id)) {
		const char *path =
			profile_string(profile, profile_module(profile, place.module)->path);

		column_add_text(&page->columns, "place.file", file);
		column_add_number(&page->columns, "place.line", place.line);
		column_add_text(&page->columns, "place.module", base_name(path));
		column_add_number(&page->columns, "place.several", place.is_one_of_several);
	}
	column_add_number(&page->columns, "node.place", id);
}

static u32 add_thread(struct page *page, const struct profile *profile, const struct view *view,
		      u32 thread)
{
	const struct thread *entry = profile_thread(profile, thread);
	u32 id;

	if (intern_new(&page->threads, &thread, sizeof(thread), &id)) {
		char *process __free = view_process_label(view, profile, thread);
		char *name __free = view_thread_label(profile, thread);

		column_add_text(&page->columns, "thread.process", process);
		column_add_number(&page->columns, "thread.pid", entry->pid);
		column_add_text(&page->columns, "thread.name", thread_has_tid(entry) ? name : "");
	}
	return id;
}

static void add_site(struct columns *columns, struct page_site site, u32 previous_node, u64 weight)
{
	column_add_number(columns, "site.thread", site.thread);
	column_add_number(columns, "site.step", zigzag((u64)site.node - previous_node));
	column_add_number(columns, "site.weight", weight);
}

static void add_timeline(struct page *page, const struct profile *profile, const struct view *view,
			 const u32 *page_sites, u32 nr_sites)
{
	struct time_axis axis = add_time_columns(&page->columns, profile, page_sites, nr_sites);
	u32 *page_threads __free = xcalloc(profile->threads.count, sizeof(u32));

	if (!axis.nr_ticks)
		return;
	for (u32 id = 0; id < page->threads.count; id++)
		page_threads[((const u32 *)page->threads.items)[id]] = id;
	add_span_columns(&page->columns, profile, view, &axis, page_threads);
	add_memory_columns(&page->columns, profile, &axis);
}

/* Sites that differ only in what the view hides become one site of the page. */
static void add_sites(struct page *page, const struct profile *profile, const struct view *view)
{
	u32 *page_sites __free = xcalloc(profile->sites.count, sizeof(u32));
	u64 *weights __free = xcalloc(profile->sites.count, sizeof(u64));
	struct intern_table table = {};
	const struct page_site *sites;

	for (u32 id = 0; id < profile->sites.count; id++) {
		struct page_site site = { .node = page->tree->site_nodes[id] };

		if (!profile_weight(profile, id))
			continue;
		site.thread = add_thread(page, profile, view, profile_site(profile, id)->thread);
		page_sites[id] = intern(&table, &site, sizeof(site));
		weights[page_sites[id]] += profile_weight(profile, id);
	}
	sites = table.items;
	for (u32 id = 0; id < table.count; id++)
		add_site(&page->columns, sites[id], id ? sites[id - 1].node : 0, weights[id]);
	if (profile_is_timed(profile))
		add_timeline(page, profile, view, page_sites, table.count);
	intern_table_deinit(&table);
}

static void finish_page(struct page *page, FILE *out)
{
	fwrite(sources, 1, sizeof(sources), out);
	fputs("<script id=\"data\" type=\"text/plain\">\n", out);
	columns_write(&page->columns, out);
	fputs("</script>\n</body>\n</html>\n", out);

	columns_deinit(&page->columns);
	intern_table_deinit(&page->labels);
	intern_table_deinit(&page->places);
	intern_table_deinit(&page->threads);
}

void write_html(FILE *out, const struct profile *profile, const struct view *view)
{
	struct origin *origins __free = NULL;
	struct call_tree tree;
	struct page page = { .tree = &tree };

	call_tree_init(&tree, profile, view, TREE_PROCESSES);
	origins = find_origins(&tree, profile, view, TREE_PROCESSES);
	add_settings(&page.columns, &profile->metadata, view);
	add_caption(&page.columns, profile, AFTER);
	for (u32 node = 0; node < tree.nodes.count; node++) {
		add_node(&page, node, origin_shade(profile, &origins[node]));
		add_place(&page, profile, view, node, &origins[node]);
	}
	add_sites(&page, profile, view);
	finish_page(&page, out);
	call_tree_deinit(&tree);
}

/* A diff does not tell threads apart, so the page gets one thread for each process. */
static void add_diff_tree(struct page *page, const struct diff *diff, const struct view *view)
{
	u32 *threads __free = xcalloc(diff->tree.nodes.count, sizeof(u32));
	u32 nr_threads = 0, previous = ROOT_NODE;

	add_node(page, ROOT_NODE, SHADE_TASK);
	for (u32 node = ROOT_NODE + 1; node < diff->tree.nodes.count; node++) {
		const struct call_node *entry = call_tree_node(&diff->tree, node);
		bool is_process = entry->parent == ROOT_NODE;
		bool is_task = is_process ||
			       (view->threads &&
				call_tree_node(&diff->tree, entry->parent)->parent == ROOT_NODE);
		u64 before = diff->weights[BEFORE][node].self;
		u64 after = diff->weights[AFTER][node].self;

		add_node(page, node, is_task ? SHADE_TASK : diff->traits.items[entry->label].kind);
		threads[node] = is_process ? nr_threads++ : threads[entry->parent];
		if (is_process)
			column_add_text(&page->columns, "thread.process",
					call_tree_text(&diff->tree, node));
		if (!before && !after)
			continue;
		add_site(&page->columns, (struct page_site){ threads[node], node }, previous,
			 after);
		column_add_number(&page->columns, "site.before", before);
		previous = node;
	}
}

void write_html_diff(FILE *out, const struct profile *before, const struct profile *after,
		     const struct view *view)
{
	struct diff diff;
	struct page page = { .tree = &diff.tree };

	diff_init(&diff, before, after, view, TREE_PROCESSES);
	add_settings(&page.columns, diff.metadata, view);
	add_caption(&page.columns, before, BEFORE);
	add_caption(&page.columns, after, AFTER);
	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		char *scale __free = xasprintf("%.17g", diff.scale[side]);

		column_add_text(&page.columns, "diff.scale", scale);
	}
	add_diff_tree(&page, &diff, view);
	finish_page(&page, out);
	diff_deinit(&diff);
}
