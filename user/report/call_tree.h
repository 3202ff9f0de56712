/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A profile as a view shows it. Frames with the same text are one label, and stacks with the same
 * labels are one node. A process and a function stay apart, even under one name. Reports start from
 * this tree, so that they agree with each other. A label here is the text of a node, and has
 * nothing to do with the labels of a sample.
 */
#pragma once

#include "report/view.h"

#define ROOT_NODE 0
#define NOT_A_FRAME (~0U) /* for the root, a process or a thread */

enum label_type {
	LABEL_FRAME,
	LABEL_PROCESS,
	LABEL_THREAD,
};

struct label {
	enum label_type type;
	u32 text;
};

struct call_node {
	u32 parent; /* has a lower number */
	u32 label;
};

struct node_weights {
	u64 self;
	u64 total;
};

struct call_tree {
	struct string_table texts; /* printable */
	struct intern_table labels;
	VEC(u32) label_sources; /* by label: the first frame or thread that had it */
	struct intern_table nodes;
	VEC(struct node_weights) weights; /* by node */
	VEC(u32) node_frames; /* by node, with TREE_FRAMES: the first frame that led to it */
	u32 *site_nodes;      /* by site; the root if the site has no weight */
};

enum tree_shape {
	TREE_PROCESSES = 1,  /* stacks start with the process, and with view->threads, the thread */
	TREE_INVERTED = 2,   /* from the leaves to the root */
	TREE_KNOWN_ONLY = 4, /* no process is added where folded text had none */
	TREE_ALL_SITES = 8,  /* a site with no weight has a node too, if it has another value */
	TREE_FRAMES = 16,    /* for an upright tree: fills in node_frames */
};

/* @shape has bits of enum tree_shape. */
void call_tree_init(struct call_tree *tree, const struct profile *profile, const struct view *view,
		    unsigned int shape);
void call_tree_deinit(struct call_tree *tree);

/*
 * These build a tree out of other trees. The first two find or add a label or a node. The last
 * computes each node's total from the self weights.
 */
u32 call_tree_add_label(struct call_tree *tree, enum label_type type, const char *text);
u32 call_tree_add(struct call_tree *tree, u32 parent, u32 label);
void call_tree_add_up(const struct call_tree *tree, struct node_weights *weights);

static inline const struct call_node *call_tree_node(const struct call_tree *tree, u32 id)
{
	return (const struct call_node *)tree->nodes.items + id;
}

static inline const struct label *call_tree_label(const struct call_tree *tree, u32 id)
{
	return (const struct label *)tree->labels.items + id;
}

static inline const char *call_tree_label_text(const struct call_tree *tree, u32 label)
{
	return tree->texts.strings.items[call_tree_label(tree, label)->text];
}

/* The text of any node but the root. */
static inline const char *call_tree_text(const struct call_tree *tree, u32 node)
{
	return call_tree_label_text(tree, call_tree_node(tree, node)->label);
}

/*
 * A node's children are nodes[first[node]] up to nodes[first[node + 1]], with the heaviest first,
 * and then by text.
 */
struct children {
	u32 *first;
	u32 *nodes;
};

struct children call_tree_children(const struct call_tree *tree);
void children_deinit(struct children *children);
