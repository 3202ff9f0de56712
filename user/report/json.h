/* SPDX-License-Identifier: BSD-2-Clause */
/* Text as JSON, which is also safe inside an HTML script element. */
#pragma once

#include <stdio.h>

/* With its quotes. What is not printable becomes '?'. */
void json_put_string(FILE *out, const char *text);
