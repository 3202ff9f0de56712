/* SPDX-License-Identifier: BSD-2-Clause */
/* Text as a terminal lays it out: a character takes no column, one or two. */
#pragma once

#include <stdio.h>

#include "base/types.h"

/* Shortens printable @text, with "..." at its end, if it takes more than @columns. */
void cut_to_columns(char *text, size_t columns);

/* Prints any bytes as printable text. */
void print_text(FILE *out, const char *text);

/* Any bytes as printable text to be freed, with spaces for tabs, as if from the left margin. */
char *expand_tabs(const char *text, size_t length);
