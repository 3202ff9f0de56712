// SPDX-License-Identifier: BSD-2-Clause
/* The table of functions, as JSON. */
#include "report/tables/top.h"

#include "report/json/table.h"
#include "report/reports.h"

void write_top_json(FILE *out, const struct profile *profile, const struct view *view)
{
	struct json json = { .out = out, .is_indented = true };
	struct ranking ranking;

	rank_profile(&ranking, profile, view);
	json_start_table(&json, "top", &profile->metadata);
	json_number_or_null(&json, "duration_us", profile->metadata.statistics[STAT_DURATION]);
	json_put_ranking(&json, &ranking, view->limit ?: DEFAULT_TOP_ROWS);
	json_end_table(&json);
	ranking_deinit(&ranking);
}
