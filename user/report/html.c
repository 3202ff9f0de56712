// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format html_format = {
	.name = "html",
	.endings = { ".html" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS,
};
