/* SPDX-License-Identifier: BSD-2-Clause */
/* The hint that says which files lack names, and what to install or pass. */
#pragma once

#include "report/view.h"

/* Says nothing unless much of @profile has no names, nor for folded text, which has no paths. */
void hint_at_missing_names(const struct profile *profile, const struct view *view);
