/* SPDX-License-Identifier: BSD-2-Clause */
/* What stands above a flame graph: what was profiled, how, and what is missing. */
#pragma once

#include "profile/profile.h"

typedef VEC(char *) phrase_list;

/* All the texts are printable. */
struct caption {
	char *title;
	phrase_list facts;
	phrase_list warnings;
};

void caption_init(struct caption *caption, const struct profile *profile);
void caption_deinit(struct caption *caption);

/* "12,345", in a buffer that lasts to the end of the caller's block. */
#define with_commas(number) put_commas((char[sizeof("18,446,744,073,709,551,615")]){}, number)
const char *put_commas(char *buffer, u64 number);
