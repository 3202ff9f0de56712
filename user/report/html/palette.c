// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/palette.h"

/*
 * Kinds that are neighbours in a stack differ in lightness or along the axis from blue to yellow,
 * so that readers with red-green colour blindness can tell them apart. A variant of a kind is
 * paler.
 */
const struct shade palette[NR_SHADES] = {
	[FRAME_NATIVE] = { "native", "#f5c451" },
	[FRAME_INLINED] = { "inlined", "#faeab4" },
	[FRAME_JIT] = { "JIT", "#5fc284" },
	[FRAME_INTERPRETED] = { "interpreted", "#74b9f5" },
	[FRAME_EVAL] = { "eval", "#b9dcff" },
	[FRAME_KERNEL] = { "kernel", "#e8794e" },
	[FRAME_TRUNCATED] = { "truncated", "#8b8d90" },
	[FRAME_GC] = { "GC", "#a468ee" },
	[FRAME_STATE] = { "waiting", "#8fd3cf" },
	[FRAME_MISSING] = { "missing", "#b4b6b9" },
	[SHADE_TASK] = { "process, thread", "#dcdcdc" },
};

/* Most threads mostly sleep, so that colour is translucent, and recedes in both themes. */
const char *const state_colours[NR_STATES] = {
	[STATE_RUNNING] = "#58bd8c",  [STATE_SLEEPING] = "#8fa3b366", [STATE_IO] = "#4a7fe8",
	[STATE_RUNNABLE] = "#f7d154", [STATE_STOPPED] = "#6b6f76",    [STATE_LOCK] = "#b9346d",
};

size_t drawn_length(const char *label, u32 shade)
{
	size_t length = strlen(label), suffix = strlen("_[k]");
	bool is_marked = shade == FRAME_KERNEL || shade == FRAME_INLINED || shade == FRAME_JIT;

	return is_marked && length > suffix ? length - suffix : length;
}
