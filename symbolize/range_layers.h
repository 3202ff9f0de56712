/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An index of address ranges that may overlap. Each range is a layer on top of those added before
 * it, and a lookup visits the layers that cover an address, from the newest to the oldest.
 */
#pragma once

#include "base/vec.h"
#include "symbolize/range.h"

/*
 * Addresses that are all covered by the same layers. @stack is the number of the only such layer,
 * or, with its top bit set, the index of a struct layer_pair.
 */
struct layer_piece {
	u64 start, end;
	u32 stack;
};

struct layer_pair {
	u32 upper, lower; /* both are encoded like layer_piece.stack */
};

/* A zeroed struct is an empty index. */
struct range_layers {
	VEC(struct layer_piece) pieces;
	VEC(size_t) runs; /* where each sorted run starts in @pieces */
	VEC(struct layer_pair) pairs;
	u32 count;
};

void range_layers_deinit(struct range_layers *layers);

/* Adds a layer. Layers are numbered from 0, and the caller keeps layers and pairs below 2^31. */
void range_layers_add(struct range_layers *layers, struct range range);

/* Calls @visit for each layer that covers @address, newest first, until @visit returns false. */
void range_layers_visit(const struct range_layers *layers, u64 address,
			bool (*visit)(u32 layer, void *context), void *context);
