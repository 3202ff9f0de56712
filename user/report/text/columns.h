/* SPDX-License-Identifier: BSD-2-Clause */
/* Text as a terminal lays it out: a character takes no column, one or two. */
#pragma once

#include <stdio.h>

#include "base/types.h"

/* Shortens printable @text, with "..." at its end, if it takes more than @columns. */
void cut_to_columns(char *text, size_t columns);

/* Prints any bytes as printable text. */
void print_text(FILE *out, const char *text);

/* Prints any bytes as printable text, with spaces for its tabs, as if from the left margin. */
void print_expanded(FILE *out, const char *text, size_t length);
