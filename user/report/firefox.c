// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format firefox_format = {
	.name = "firefox",
	.endings = { ".json.gz", ".json" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS,
};
