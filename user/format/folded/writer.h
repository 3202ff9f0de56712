/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes merged and sorted stacks: "process;root;...;leaf WEIGHT", or "... BEFORE AFTER". */
#pragma once

#include "report/reports.h"

report_writer write_folded;
diff_writer write_folded_diff;
