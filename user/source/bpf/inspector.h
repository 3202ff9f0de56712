/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gets the layouts of the runtimes that have to be inspected in each process (see inspect() in
 * runtime/runtime.h). A process that has only just mapped such a runtime is not ready for that, and
 * is tried again later. Any thread may call these functions.
 */
#pragma once

#include <pthread.h>

#include "runtime/runtime.h"

struct inspector {
	pthread_mutex_t lock;
	VEC(struct inspection) inspections; /* oldest first */
	size_t nr_waiting;
	/* Called with each layout that can be used, which may be better than an earlier one. */
	void (*report)(void *context, u32 pid, struct runtime_instance instance,
		       const union runtime_layout *layout);
	void *context;
};

void inspector_deinit(struct inspector *inspector);

/* Reports the layout of the runtime of @file in @pid. A process is read only the first time. */
void inspector_add(struct inspector *inspector, u32 pid, struct runtime_instance instance,
		   const struct mapped_file *file);

/* Goes on with the processes that were not ready. */
void inspector_retry(struct inspector *inspector);
