// SPDX-License-Identifier: BSD-2-Clause
/*
 * One page that needs no network: the sources in page/, and then the data. That is a few call
 * trees, and the weight of each thread in them; the page derives every other view. page/profile.js
 * says what the columns mean.
 */
#include "report/html/caption.h"
#include "report/html/palette.h"
#include "report/html/sites.h"
#include "report/reports.h"

static const u8 sources[] = {
#include "page/bytes.h"
};

static void add_settings(struct columns *columns, const struct metadata *metadata,
			 const struct view *view)
{
	column_add_number(columns, "unit.period", metadata->period);
	column_add_number(columns, "folded", !*metadata_kind(metadata));
	column_add_number(columns, "view.frames", view->frames);
	column_add_number(columns, "view.lines", view->lines);
	column_add_number(columns, "view.threads", view->threads);
	column_add_number(columns, "view.grouped", view->group_by != GROUP_BY_NAME);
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

/* A diff has a caption for each side. */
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

/* @before is NULL unless the page is of a diff. */
static void write_page(FILE *out, const struct profile *before, const struct profile *after,
		       const struct view *view)
{
	struct page page = { .profiles = { before, after }, .view = view };

	add_settings(&page.columns, &after->metadata, view);
	for (enum diff_side side = first_side(&page); side < NR_SIDES; side++)
		add_caption(&page.columns, page.profiles[side], side);
	page_add_trees(&page);
	page_add_sites(&page);

	fwrite(sources, 1, sizeof(sources), out);
	fputs("<script id=\"data\" type=\"text/plain\">\n", out);
	columns_write(&page.columns, out);
	fputs("</script>\n</body>\n</html>\n", out);
	page_deinit(&page);
}

void write_html(FILE *out, const struct profile *profile, const struct view *view)
{
	write_page(out, NULL, profile, view);
}

void write_html_diff(FILE *out, const struct profile *before, const struct profile *after,
		     const struct view *view)
{
	write_page(out, before, after, view);
}
