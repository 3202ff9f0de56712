// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format source_format = {
	.name = "source",
	.needs = NEEDS_LINES,
};
