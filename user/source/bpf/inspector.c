// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/inspector.h"

#include "base/clock.h"
#include "base/log.h"

#define MAX_INSPECTIONS 256 /* a process that has been forgotten is read again */
#define MAX_ATTEMPTS 8
#define MAX_LOAD_NS NSEC_PER_SEC /* until the whole of a library is mapped */

struct inspection {
	u32 pid;
	u32 attempts;
	struct runtime_instance instance;
	char *path;
	struct runtime detected; /* as in the file */
	struct runtime result;
	u64 awaited; /* what inspect() has returned */
	u64 seen;    /* that word. Until the loader has mapped .bss, it may show some of the file */
	u64 time;    /* of the last attempt */
	bool has_warned;
};

void inspector_deinit(struct inspector *inspector)
{
	vec_for_each(inspection, &inspector->inspections)
		free(inspection->path);
	vec_deinit(&inspector->inspections);
}

static void report(struct inspector *inspector, const struct inspection *inspection)
{
	if (!inspection->result.problem)
		inspector->report(inspector->context, inspection->pid, inspection->instance,
				  &inspection->result.layout);
}

static void await(struct inspector *inspector, struct inspection *inspection, u64 word)
{
	__atomic_add_fetch(&inspector->nr_waiting, !!word - !!inspection->awaited,
			   __ATOMIC_RELAXED);
	if (word != inspection->awaited)
		inspection->seen = 0;
	inspection->awaited = word;
}

static bool has_been_said(const struct inspector *inspector, const struct inspection *new)
{
	vec_for_each(old, &inspector->inspections)
		if (old->has_warned && old->result.problem == new->result.problem &&
		    !strcmp(old->path, new->path))
			return true;
	return false;
}

static void attempt(struct inspector *inspector, struct inspection *inspection)
{
	struct runtime *result = &inspection->result;
	u64 word;

	memcpy(result, &inspection->detected, sizeof(*result));
	inspection->time = now_ns();
	word = result->type->inspect(result, inspection->instance.bias,
				     memory_of(inspection->pid, inspection->time));
	await(inspector, inspection, ++inspection->attempts < MAX_ATTEMPTS ? word : 0);
	if (result->problem && !inspection->awaited && !has_been_said(inspector, inspection)) {
		log_warning("%s: %s; its stacks are native", inspection->path, result->problem);
		inspection->has_warned = true;
	}
	report(inspector, inspection);
}

static void forget(struct inspector *inspector, struct inspection *inspection)
{
	await(inspector, inspection, 0);
	free(inspection->path);
	vec_splice(&inspector->inspections, inspection - inspector->inspections.items, 1, 0);
}

static struct inspection *find(struct inspector *inspector, u32 pid, u64 bias, const char *path)
{
	vec_for_each(inspection, &inspector->inspections)
		if (inspection->pid == pid && inspection->instance.bias == bias &&
		    !strcmp(inspection->path, path))
			return inspection;
	return NULL;
}

void inspector_add(struct inspector *inspector, u32 pid, struct runtime_instance instance,
		   const struct mapped_file *file)
{
	struct inspection *inspection;

	pthread_mutex_lock(&inspector->lock);
	inspection = find(inspector, pid, instance.bias, file->path);
	if (inspection) {
		inspection->instance = instance;
		/* Without ASLR, a later program may have the library in the same place. */
		if (instance.since > inspection->time) {
			inspection->attempts = 0;
			attempt(inspector, inspection);
		} else {
			report(inspector, inspection);
		}
	} else {
		if (inspector->inspections.count == MAX_INSPECTIONS)
			forget(inspector, inspector->inspections.items);
		vec_push(&inspector->inspections,
			 (struct inspection){ .pid = pid,
					      .instance = instance,
					      .path = xstrdup(file->path),
					      .detected = *runtime_of(file) });
		attempt(inspector, vec_last(&inspector->inspections));
	}
	pthread_mutex_unlock(&inspector->lock);
}

void inspector_retry(struct inspector *inspector)
{
	if (!read_once(inspector->nr_waiting))
		return;
	pthread_mutex_lock(&inspector->lock);
	for (size_t i = inspector->inspections.count; i--;) {
		struct inspection *inspection = &inspector->inspections.items[i];
		u64 word;

		if (!inspection->awaited)
			continue;
		if (!memory_read(memory_of(inspection->pid, now_ns()), &word, sizeof(word),
				 inspection->instance.bias + inspection->awaited)) {
			if (now_ns() - inspection->time > MAX_LOAD_NS)
				forget(inspector, inspection);
		} else if (word && word != inspection->seen) {
			inspection->seen = word;
			attempt(inspector, inspection);
		}
	}
	pthread_mutex_unlock(&inspector->lock);
}
