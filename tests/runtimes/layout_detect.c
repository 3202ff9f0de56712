// SPDX-License-Identifier: BSD-2-Clause
#include "layout_detect.h"

#include <fcntl.h>

#include "base/io.h"
#include "runtime/runtime.h"

bool detect_layout(const char *path, struct cpython_layout *layout)
{
	int fd __close = open(path, O_RDONLY);
	struct runtime *runtime __free = runtime_detect(fd);

	if (runtime)
		*layout = runtime->layout.cpython;
	return runtime && !runtime->problem;
}
