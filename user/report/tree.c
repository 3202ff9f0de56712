// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

const struct format tree_format = {
	.name = "tree",

};
