// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format svg_format = {
	.name = "svg",
	.endings = { ".svg" },

};
