// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/samplers.h"

#include "base/clock.h"
#include "base/log.h"
#include "frame.h"
#include "process/priority.h"
#include "runtime/expect.h"
#include "runtime/jit.h"

#define RUNTIME_BIT(name) | 1U << RUNTIME_##name
#define JIT_KINDS (0 FOR_EACH_JIT(RUNTIME_BIT))

void samplers_init(struct samplers *samplers, struct program *program,
		   const struct record_options *options)
{
	*samplers = (struct samplers){
		.program = program,
		/* Even a native stack needs the walker of a runtime with bridges. */
		.chosen = (options->interpreters ? ~0U : bridging_kinds()) &
			  ~options->ignored_runtimes,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	samplers->met = options->expected_runtimes;
	vec_for_each(id, options->tids.count ? &options->tids : &options->pids)
		samplers->met |= expect_runtimes_of(*id);
}

void samplers_deinit(struct samplers *samplers)
{
	pthread_mutex_lock(&samplers->lock);
	samplers->is_stopping = true;
	pthread_cond_broadcast(&samplers->changed);
	pthread_mutex_unlock(&samplers->lock);
	while (samplers->nr_threads)
		pthread_join(samplers->each[--samplers->nr_threads].thread, NULL);
}

void samplers_meet(struct samplers *samplers, enum runtime_kind kind)
{
	u32 bit = 1U << kind;

	if (read_once(samplers->met) & bit)
		return;
	pthread_mutex_lock(&samplers->lock);
	__atomic_or_fetch(&samplers->met, bit, __ATOMIC_RELAXED);
	pthread_cond_broadcast(&samplers->changed);
	pthread_mutex_unlock(&samplers->lock);
}

static int load(const struct sampler *sampler, u32 kinds, bool is_late)
{
	const struct sampler_site *site = sampler->site;
	u32 walkers = site->has_walkers ? kinds & sampler->all->chosen : 0;
	u64 start = now_ns();
	int err;

	if (!site->is_sampler && !walkers)
		return 0;
	err = program_load_sampler(sampler->all->program, site, walkers, kinds);
	if (is_late && err)
		log_warning_once(
			"cannot load the stack walker of a runtime: %s; its frames show as [eval]",
			strerror(-err));
	else if (is_late)
		log_debug("%s was loaded for a new runtime, in %llu ms",
			  bpf_program__name(site->program), (now_ns() - start) / NSEC_PER_MSEC);
	return err;
}

static bool is_current(const struct sampler *sampler)
{
	return sampler->loaded == (sampler->all->met & sampler->kinds);
}

static void *sampler_thread(void *context)
{
	struct sampler *sampler = context;
	struct samplers *all = sampler->all;

	pthread_mutex_lock(&all->lock);
	while (!all->is_stopping) {
		u32 kinds = all->met & sampler->kinds;
		bool is_late = all->is_late;
		int err;

		pthread_mutex_unlock(&all->lock);
		err = load(sampler, kinds, is_late);
		/* Frames are missing for as long as a later load takes. */
		raise_thread_priority();
		pthread_mutex_lock(&all->lock);

		sampler->result = sampler->result ?: err;
		sampler->loaded = kinds;
		pthread_cond_broadcast(&all->changed);
		while (!all->is_stopping && is_current(sampler))
			pthread_cond_wait(&all->changed, &all->lock);
	}
	pthread_mutex_unlock(&all->lock);
	return NULL;
}

int samplers_start(struct samplers *samplers, struct error *error)
{
	for (; samplers->nr_threads < samplers->program->nr_sites; samplers->nr_threads++) {
		struct sampler *sampler = &samplers->each[samplers->nr_threads];
		const struct sampler_site *site = &samplers->program->sites[samplers->nr_threads];

		*sampler = (struct sampler){ .all = samplers, .site = site, .loaded = ~0U };
		if (site->has_walkers)
			sampler->kinds = samplers->chosen;
		/* Native stacks need a JIT's step even if the runtime's frames are not read. */
		if (site->is_sampler && HAS_JIT_RULES)
			sampler->kinds |= JIT_KINDS;
		errno = pthread_create(&sampler->thread, NULL, sampler_thread, sampler);
		if (errno)
			return error_from_errno(error, "cannot start a thread");
	}
	return 0;
}

int samplers_wait(struct samplers *samplers, struct error *error)
{
	int err = 0;

	pthread_mutex_lock(&samplers->lock);
	for (u32 i = 0; i < samplers->nr_threads; i++) {
		while (!is_current(&samplers->each[i]))
			pthread_cond_wait(&samplers->changed, &samplers->lock);
		err = err ?: samplers->each[i].result;
	}
	samplers->is_late = true;
	pthread_mutex_unlock(&samplers->lock);
	return err ? program_error(error, -err) : 0;
}
