// SPDX-License-Identifier: BSD-2-Clause
#include "libinterp.h"

#include "workload.h"

BPFPROF_EVAL void library_eval(long us)
{
	static const struct bpfprof_code far = { "far", "lib.x", 1 };
	struct bpfprof_frame frame;

	bpfprof_register_eval((void *)library_eval);
	bpfprof_enter(&frame, &far);
	spin(us);
	bpfprof_leave(&frame);
}
