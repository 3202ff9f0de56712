// SPDX-License-Identifier: BSD-2-Clause
/* A flame graph with no script. Its text is monospaced, so that we know how much of a name fits. */
#include "base/text.h"

#include "report/html/caption.h"
#include "report/html/origin.h"
#include "report/reports.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 12
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define HEAD_HEIGHT 60
#define FOOT_HEIGHT 36
#define ROW_HEIGHT 17
#define COLUMN_WIDTH 6.63 /* of a character at 11 pixels */
#define PADDING 3
#define NARROWEST 1.0
#define FEWEST_COLUMNS 3
#define SPIKES_HEIGHT 68.0 /* of all the rows together in which no frame has room for a name */
#define SCREEN_HEIGHT 600

/* These bound the file's size. bpfprof's own stacks are far from MAX_ROWS. */
#define MAX_BOXES 20000
#define MAX_ROWS 10000
#define MAX_TITLE_COLUMNS 500

struct position {
	u64 start; /* the weight to its left */
	u32 row;
};

struct graph {
	FILE *out;
	const struct profile *profile;
	bool is_inverted;
	struct call_tree tree;
	struct origin *origins;
	struct position *positions; /* by node */
	double narrowest;
	u32 nr_rows;
	u32 nr_named_rows; /* those nearest the root, in which some frame has room for a name */
	bool is_cut;	   /* at MAX_ROWS */
	bool has_shade[NR_SHADES];
};

/* The size in bytes of the first character of printable @text. */
static size_t character_size(const char *text)
{
	return (u8)*text < 0xc0 ? 1 : (u8)*text < 0xe0 ? 2 : (u8)*text < 0xf0 ? 3 : 4;
}

/* How many of @size bytes fit in @columns. A character of three or four bytes counts as wide. */
static size_t fitting_size(const char *text, size_t size, size_t columns)
{
	size_t at = 0;

	while (at < size) {
		size_t bytes = character_size(text + at), width = bytes > 2 ? 2 : 1;

		if (width > columns)
			break;
		columns -= width;
		at += bytes;
	}
	return at;
}

/* Writes @size bytes of printable text, cut to @columns, of which there is at least one. */
static void put_text(FILE *out, const char *text, size_t size, size_t columns)
{
	bool fits = fitting_size(text, size, columns) == size;
	const char *end = text + (fits ? size : fitting_size(text, size, columns - 1));

	for (; text < end; text += character_size(text)) {
		if (strchr("<>&", *text))
			fprintf(out, "&#%d;", *text);
		else if (has_prefix(text, "\xef\xbf\xbe") || has_prefix(text, "\xef\xbf\xbf"))
			putc('?', out); /* XML has no way to write U+FFFE or U+FFFF */
		else
			fwrite(text, 1, character_size(text), out);
	}
	if (!fits)
		fputs("…", out);
}

static u64 weight_of(const struct graph *graph, u32 node)
{
	return graph->tree.weights.items[node].total;
}

static double share_of(const struct graph *graph, u64 weight)
{
	return weight ? (double)weight / (double)weight_of(graph, ROOT_NODE) : 0;
}

static bool is_drawn(const struct graph *graph, u32 node)
{
	return GRAPH_WIDTH * share_of(graph, weight_of(graph, node)) >= graph->narrowest &&
	       graph->positions[node].row < MAX_ROWS;
}

static double columns_of(const struct graph *graph, u32 node)
{
	return (GRAPH_WIDTH * share_of(graph, weight_of(graph, node)) - 2 * PADDING) / COLUMN_WIDTH;
}

/* The height of the first @rows rows from the root. Rows that are only thin spikes are flatter. */
static double height_of(const struct graph *graph, u32 rows)
{
	u32 named = min(rows, graph->nr_named_rows), spikes = graph->nr_rows - graph->nr_named_rows;

	return named * ROW_HEIGHT +
	       (rows - named) * min(SPIKES_HEIGHT / max(spikes, 1U), (double)ROW_HEIGHT);
}

static void place_nodes(struct graph *graph)
{
	struct children children = call_tree_children(&graph->tree);

	for (u32 node = 0; node < graph->tree.nodes.count; node++) {
		struct position next = graph->positions[node];

		next.row++;
		for (u32 i = children.first[node]; i < children.first[node + 1]; i++) {
			graph->positions[children.nodes[i]] = next;
			next.start += weight_of(graph, children.nodes[i]);
		}
	}
	children_deinit(&children);
}

static void choose_boxes(struct graph *graph)
{
	u32 count;

	graph->narrowest = NARROWEST / 2;
	do {
		graph->narrowest *= 2;
		graph->nr_rows = 1;
		count = 0;
		for (u32 node = 0; node < graph->tree.nodes.count; node++) {
			if (!is_drawn(graph, node))
				continue;
			graph->nr_rows = max(graph->nr_rows, graph->positions[node].row + 1);
			count++;
		}
	} while (count > MAX_BOXES);
	for (u32 node = 0; node < graph->tree.nodes.count; node++) {
		u32 row = graph->positions[node].row;

		graph->is_cut |= row >= MAX_ROWS;
		if (is_drawn(graph, node) && columns_of(graph, node) >= FEWEST_COLUMNS)
			graph->nr_named_rows = max(graph->nr_named_rows, row + 1);
	}
}

static void put_phrases(FILE *out, const phrase_list *phrases)
{
	vec_for_each(phrase, phrases) {
		fputs(phrase == phrases->items ? "" : " · ", out);
		put_text(out, *phrase, strlen(*phrase), MAX_TITLE_COLUMNS);
	}
}

static void put_head(const struct graph *graph, u32 height)
{
	FILE *out = graph->out;
	struct caption caption;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		"viewBox=\"0 0 %d %u\">\n",
		WIDTH, height, WIDTH, height);
	fputs("<style>\n"
	      "text { font-family: sans-serif; font-size: 12px; fill: #5c6370 }\n"
	      ".paper { fill: #fff }\n"
	      ".title { font-size: 16px; font-weight: bold; fill: " PALETTE_INK " }\n"
	      ".warning { fill: #a34700 }\n"
	      "g text { font-family: monospace; font-size: 11px; fill: " PALETTE_INK " }\n"
	      "g:hover rect { stroke: " PALETTE_INK " }\n"
	      "@media (prefers-color-scheme: dark) {\n"
	      "  svg { background: #15171c } .paper { fill: #15171c }\n"
	      "  svg > text { fill: #9ba3b0 }\n"
	      "  .title { fill: #e6e8ec } .warning { fill: #f5b971 }\n"
	      "}\n"
	      "</style>\n"
	      "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n",
	      out);

	caption_init(&caption, graph->profile);
	if (graph->is_cut)
		vec_push(&caption.warnings,
			 xasprintf("rows past %s are not drawn", with_commas(MAX_ROWS)));
	fprintf(out, "<text class=\"title\" x=\"%d\" y=\"26\">", MARGIN);
	put_text(out, caption.title, strlen(caption.title), 100);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"45\">", MARGIN);
	put_phrases(out, &caption.facts);
	fputs(graph->is_inverted ? " · inverted" : "", out);
	fputs("<tspan class=\"warning\" dx=\"16\">", out);
	put_phrases(out, &caption.warnings);
	fputs("</tspan></text>\n", out);
	caption_deinit(&caption);
}

static void put_box(struct graph *graph, u32 node)
{
	const char *label = node == ROOT_NODE ? "all" : call_tree_text(&graph->tree, node);
	const struct position *position = &graph->positions[node];
	u32 shade = origin_shade(graph->profile, &graph->origins[node]);
	double near = height_of(graph, position->row), far = height_of(graph, position->row + 1);
	double y =
		HEAD_HEIGHT + (graph->is_inverted ? near : height_of(graph, graph->nr_rows) - far);
	double height = far - near < ROW_HEIGHT ? far - near : ROW_HEIGHT - 1;
	u64 weight = weight_of(graph, node);
	double x = MARGIN + GRAPH_WIDTH * share_of(graph, position->start);
	double width = GRAPH_WIDTH * share_of(graph, weight);
	double columns = columns_of(graph, node);
	char *unit __free = printable(xstrdup(metadata_unit(&graph->profile->metadata)));
	FILE *out = graph->out;

	graph->has_shade[shade] = true;
	fputs("<g><title>", out);
	put_text(out, label, strlen(label), MAX_TITLE_COLUMNS);
	fprintf(out, " (%s ", with_commas(weight));
	put_text(out, unit, strlen(unit), MAX_TITLE_COLUMNS);
	fprintf(out, ", %.2f%%)</title>", 100 * share_of(graph, weight));
	fprintf(out, "<rect x=\"%.2f\" y=\"%g\" width=\"%.2f\" height=\"%.3g\" fill=\"%s\"/>", x, y,
		width - min(width / 4, 1.0), height, palette[shade].colour);
	if (columns >= FEWEST_COLUMNS) {
		fprintf(out, "<text x=\"%.2f\" y=\"%g\">", x + PADDING, y + 12);
		put_text(out, label, drawn_length(label, shade), (size_t)columns);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

static void put_legend(const struct graph *graph, u32 y)
{
	size_t x = MARGIN;

	for (u32 shade = 0; shade < NR_SHADES; shade++) {
		if (!graph->has_shade[shade])
			continue;
		fprintf(graph->out,
			"<rect x=\"%zu\" y=\"%u\" width=\"11\" height=\"11\" rx=\"2\" fill=\"%s\"/>"
			"<text x=\"%zu\" y=\"%u\">%s</text>\n",
			x, y, palette[shade].colour, x + 16, y + 10, palette[shade].name);
		x += 34 + 7 * strlen(palette[shade].name);
	}
}

void write_svg(FILE *out, const struct profile *profile, const struct view *view)
{
	struct graph graph = { .out = out, .profile = profile, .is_inverted = view->invert };
	unsigned int shape = TREE_PROCESSES | (view->invert ? TREE_INVERTED : 0);
	u32 bottom;

	call_tree_init(&graph.tree, profile, view, shape);
	graph.origins = find_origins(&graph.tree, profile, view, shape);
	graph.positions = xcalloc(graph.tree.nodes.count, sizeof(*graph.positions));
	place_nodes(&graph);
	choose_boxes(&graph);

	bottom = HEAD_HEIGHT + (u32)height_of(&graph, graph.nr_rows);
	put_head(&graph, bottom + FOOT_HEIGHT);
	for (u32 node = 0; node < graph.tree.nodes.count; node++)
		if (is_drawn(&graph, node))
			put_box(&graph, node);
	put_legend(&graph, bottom + MARGIN);
	/* A browser scrolls to the focus, so a tall graph opens on its root and not on its tips. */
	if (!graph.is_inverted && bottom > SCREEN_HEIGHT)
		fprintf(out,
			"<rect y=\"%u\" width=\"1\" height=\"1\" fill=\"none\" tabindex=\"-1\" "
			"style=\"outline: 0\" autofocus=\"\"/>\n",
			bottom);
	fputs("</svg>\n", out);

	free(graph.positions);
	free(graph.origins);
	call_tree_deinit(&graph.tree);
}
