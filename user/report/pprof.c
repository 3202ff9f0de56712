// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format pprof_format = {
	.name = "pprof",
	.endings = { ".pb.gz", ".pprof" },
	.needs = NEEDS_IDS | NEEDS_LINES,
	.is_binary = true,
	.is_gzipped = true,
};
