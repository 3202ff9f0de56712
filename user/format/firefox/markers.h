/* SPDX-License-Identifier: BSD-2-Clause */
/* What a Firefox profile has beside its samples: spans as markers, and memory as counters. */
#pragma once

#include "format/firefox/tables.h"
#include "report/spans.h"

/* Writes the member "markerSchema" of "meta". */
void firefox_put_marker_schemas(struct json *json);

/* Writes the member "markers" of a thread. */
void firefox_put_markers(struct json *json, struct firefox_tables *tables,
			 const struct spans *spans);

/* Writes the member "samples" of a counter, in a profile that lasts until @end. */
void firefox_put_readings(struct json *json, const reading_list *readings, u64 end);
