/* SPDX-License-Identifier: BSD-2-Clause */
/* Writing JSON as a stream. It is also safe inside an HTML script element. */
#pragma once

#include <stdio.h>

#include "base/types.h"

/* With its quotes. What is not printable becomes '?'. */
void json_put_string(FILE *out, const char *text);

/* Places the commas. Below, @key is the member's name, or NULL for an element of an array. */
struct json {
	FILE *out;
	bool after_value;
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

void json_string(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, u64 number);
void json_thousandths(struct json *json, const char *key, u64 number);
void json_bool(struct json *json, const char *key, bool value);

/* @text is JSON already. */
void json_literal(struct json *json, const char *key, const char *text);
