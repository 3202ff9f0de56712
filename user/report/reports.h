/* SPDX-License-Identifier: BSD-2-Clause */
/* The reports that people read. Each shows a profile through a view, and leaves errors in @out. */
#pragma once

#include <stdio.h>

#include "report/view.h"

typedef void report_writer(FILE *out, const struct profile *profile, const struct view *view);
typedef void diff_writer(FILE *out, const struct profile *before, const struct profile *after,
			 const struct view *view);

report_writer write_html, write_svg, write_top, write_tree, write_source, write_stalls;
report_writer write_top_json, write_tree_json, write_source_json, write_stalls_json;
diff_writer write_html_diff, write_top_diff, write_top_diff_json;
