// SPDX-License-Identifier: BSD-2-Clause
#include "cli/live.h"

struct live *live_start(const struct view *view)
{
	return NULL;
}

int live_fd(const struct live *live)
{
	return -1;
}

bool live_update(struct live *live, struct recorder *recorder)
{
	return false;
}

void live_finish(struct live *live, struct recorder *recorder)
{
}
