// SPDX-License-Identifier: BSD-2-Clause
#include "profile/folded_owner.h"

#include "base/text.h"

/* Below this, a number at the end of a name is more often a version or an index than a PID. */
#define LEAST_LIKELY_PID 100
#define MAX_NUMBER_DIGITS 9

/* Kernel threads whose names end with a slash and their CPU. */
static const char *const per_cpu_threads[] = {
	"swapper/", "ksoftirqd/", "migration/", "cpuhp/", "idle_inject/", "irq_work/",
	"ktimers/", "rcuc/",	  "rcub/",	"rcuog/", "rcuop/",	  "watchdog/",
};

bool folded_number(const char *text, size_t length, u32 *number)
{
	if (!length || length > MAX_NUMBER_DIGITS || strspn(text, "0123456789") != length ||
	    (*text == '0' && length > 1))
		return false;
	*number = strtoul(text, NULL, 10);
	return true;
}

/* Whether the first @length bytes of @text end with @mark and a number. If so, cuts those off. */
static bool cut_number(const char *text, size_t *length, char mark, u32 *number)
{
	const char *start = memrchr(text, mark, *length);

	if (!start || !folded_number(start + 1, text + *length - start - 1, number))
		return false;
	*length = start - text;
	return true;
}

static bool has_id(const char *text)
{
	size_t length = strlen(text);
	u32 id;

	if (!cut_number(text, &length, '/', &id))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(per_cpu_threads); i++)
		if (has_prefix(text, per_cpu_threads[i]) &&
		    strlen(per_cpu_threads[i]) == length + 1)
			return false;
	return true;
}

/* Sets the IDs and the spelling of @thread, and returns the length of its name; or 0. */
static size_t parse_perf_ids(const char *text, struct thread *thread)
{
	size_t length = strlen(text);

	if (!cut_number(text, &length, '/', &thread->tid))
		return 0;
	thread->spelling = SPELLING_PERF;
	if (cut_number(text, &length, '-', &thread->pid))
		return length;
	thread->spelling = SPELLING_PERF_NO_PID;
	return length > 2 && has_prefix(text + length - 2, "-?") ? length - 2 : 0;
}

/* Our own "worker-1/4242" has the same shape. A thread's ID is seldom far above a small PID. */
bool folded_tid_may_be_pid(const struct thread *thread)
{
	return thread->spelling == SPELLING_PERF && thread->tid - thread->pid >= LEAST_LIKELY_PID;
}

static bool is_likely(const struct thread *thread)
{
	return thread->spelling == SPELLING_PERF_NO_PID || thread->pid >= LEAST_LIKELY_PID ||
	       (thread->spelling == SPELLING_PERF && !folded_tid_may_be_pid(thread));
}

void owner_style_add(struct owner_style *style, const char *first, const char *second)
{
	struct thread perf = {};

	style->lacks_pids |= *first == '/' || !has_id(first); /* a cgroup's path is no name */
	style->lacks_tids |= !second || !has_id(second);
	style->lacks_perf_ids |= *first == '/' || !parse_perf_ids(first, &perf);
	style->has_likely_perf_ids |= is_likely(&perf);
}

bool owner_style_has_threads(const struct owner_style *style)
{
	return !style->lacks_tids;
}

static u32 add_name(struct profile *profile, const char *text, size_t length)
{
	char *name __free = xstrndup(text, length);

	return profile_add_string(profile, name);
}

struct thread folded_process(const struct owner_style *style, struct profile *profile,
			     const char *first)
{
	size_t length = strlen(first);
	struct thread thread = {};

	if (!style->lacks_perf_ids && style->has_likely_perf_ids && style->lacks_tids) {
		thread.process_name = add_name(profile, first, parse_perf_ids(first, &thread));
		thread.name = thread.process_name;
		return thread;
	}
	if (!style->lacks_pids && !has_suffix(first, "/0"))
		cut_number(first, &length, '/', &thread.pid);
	thread.process_name = add_name(profile, first, length);
	return thread;
}

struct thread folded_thread(struct profile *profile, struct thread process, const char *second)
{
	size_t length = strlen(second);

	cut_number(second, &length, '/', &process.tid);
	process.name = add_name(profile, second, length);
	return process;
}

bool folded_has_pid_0(const struct profile *profile, const struct thread *thread)
{
	const char *name = profile_string(profile, thread->process_name);

	return has_suffix(name, "/0") && has_id(name);
}

u32 folded_likely_pid(const struct profile *profile, const struct thread *thread)
{
	const char *name = profile_string(profile, thread->process_name);
	u32 pid = thread->pid;

	if (!pid && !thread->spelling && !*metadata_kind(&profile->metadata))
		cut_number(name, &(size_t){ strlen(name) }, '-', &pid);
	return pid;
}
