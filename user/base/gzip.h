/* SPDX-License-Identifier: BSD-2-Clause */
/* A stream that compresses what is written to it. */
#pragma once

#include <stdio.h>

/* Takes over @out, which may be NULL, and closes it when it is closed. NULL on failure. */
FILE *gzip_open(FILE *out);
