/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes JSON to a stream, and places the commas. The output is also safe inside an HTML script
 * element. In every call, @key is the member's name, or NULL for an element of an array.
 */
#pragma once

#include <stdio.h>

#include "base/types.h"

/* Set @out, and @is_indented for one value on each line. Zero the rest. */
struct json {
	FILE *out;
	bool is_indented;
	bool after_value;
	int depth;
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* Whatever is not printable becomes '?'. */
void json_string(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, u64 number);
/* Writes @number / 1000, with the decimals that it needs. */
void json_thousandths(struct json *json, const char *key, u64 number);
void json_bool(struct json *json, const char *key, bool value);
/* Writes @text as it is, so it must be valid JSON. */
void json_literal(struct json *json, const char *key, const char *text);
/* Adds to the open array the elements in @text, each of which has a comma before it. */
void json_elements(struct json *json, const char *text, size_t size);

/* These write null for a text that is NULL or empty, and for a number that is 0. */
void json_string_or_null(struct json *json, const char *key, const char *text);
void json_number_or_null(struct json *json, const char *key, u64 number);
