// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format speedscope_format = {
	.name = "speedscope",
	.endings = { ".speedscope.json", ".speedscope.json.gz" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS,
};
