/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the tables share as JSON. Scripts depend on the keys in this folder, which
 * docs/reference/json.md lists: a key may be added, but keeps its name and its meaning.
 */
#pragma once

#include "base/json.h"
#include "report/call_tree.h"
#include "report/tally.h"

/* Opens the object of the table called @name, and says what its weights measure. */
void json_start_table(struct json *json, const char *name, const struct metadata *metadata);
/* Closes that object, and ends the line. */
void json_end_table(struct json *json);

/* These add members to the open object. */
void json_put_measure(struct json *json, const struct metadata *metadata);
void json_put_weights(struct json *json, struct node_weights weights);
void json_put_ranking(struct json *json, const struct ranking *ranking, u64 limit);
