// SPDX-License-Identifier: BSD-2-Clause
/*
 * Both manglings can refer back to their own parts, so a few hundred crafted bytes keep libiberty
 * busy for years, with or without output. It has no way to be told to stop, so we jump out of it:
 * from the output callback when the name is too long, and from a signal when its time is up.
 */
#include "symbolize/demangle.h"

#include <ctype.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

/* Keeps out libiberty.h, whose xmalloc() and the like clash with ours. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/vec.h"

#define TIME_LIMIT (50 * NSEC_PER_MSEC) /* of CPU */
#define TIMER_SIGNAL SIGRTMIN

/*
 * For C++, libiberty reserves stack in proportion to the square of the length, and so refuses more
 * than this unless told otherwise. Real templates are longer, and get a thread with room for them.
 */
#define MAX_SIZE_ON_OWN_STACK (DEMANGLE_RECURSION_LIMIT / 2)
#define ROOMY_STACK_SIZE (256 * MiB)

#define RUST_HASH_DIGITS 16

struct job {
	int (*demangler)(const char *symbol, int options, demangle_callbackref emit, void *job);
	const char *symbol;
	int options;
	bool interruptible; /* it will not call malloc() */
	bool done, overran;
	sigjmp_buf escape;
	size_t length;
	char *text; /* MAX_DEMANGLED_SIZE bytes */
};

static __thread struct job *volatile running;

static void on_timer(int signal)
{
	if (running && running->interruptible)
		siglongjmp(running->escape, 1);
}

static void install_handler(void)
{
	struct sigaction action = { .sa_handler = on_timer, .sa_flags = SA_RESTART };

	sigaction(TIMER_SIGNAL, &action, NULL);
}

static void emit(const char *piece, size_t size, void *context)
{
	struct job *job = context;

	if (size > MAX_DEMANGLED_SIZE - job->length)
		siglongjmp(job->escape, 1);
	if (size)
		memcpy(job->text + job->length, piece, size);
	job->length += size;
}

static void run_until_stopped(struct job *job, timer_t timer)
{
	const struct itimerspec limit = { .it_value.tv_nsec = TIME_LIMIT };

	if (sigsetjmp(job->escape, false)) {
		job->overran = true;
	} else {
		running = job;
		timer_settime(timer, 0, &limit, NULL);
		job->done = job->demangler(job->symbol, job->options, emit, job);
	}
	running = NULL;
}

static void *run(void *job)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL };
	sigset_t ours, mask;
	timer_t timer;

	pthread_once(&once, install_handler);
	event._sigev_un._tid = gettid();
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
		return NULL;
	sigemptyset(&ours);
	sigaddset(&ours, TIMER_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &ours, &mask);
	run_until_stopped(job, timer);
	timer_delete(timer);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return NULL;
}

static void run_on_roomy_stack(struct job *job)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (!pthread_attr_setstacksize(&attributes, ROOMY_STACK_SIZE) &&
	    !pthread_create(&thread, &attributes, run, job))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

/* Punycode is the one thing that libiberty allocates for. */
static bool may_have_punycode(const char *symbol)
{
	for (const char *at = symbol; (at = strchr(at, 'u')); at++)
		if (isdigit((u8)at[1]))
			return true;
	return false;
}

/* Counting the lifetimes of a for<...> is the one Rust loop that can spin without output. */
static bool may_have_huge_binder(const char *symbol)
{
	for (const char *at = symbol; (at = strchr(at, 'G')); at++) {
		size_t digits = 0;

		if (at[-1] != 'F' && at[-1] != 'D')
			continue;
		while (isalnum((u8)at[1 + digits]))
			digits++;
		if (digits > 2 && at[1 + digits] == '_')
			return true;
	}
	return false;
}

static void run_rust(struct job *job)
{
	job->demangler = rust_demangle_callback;
	job->interruptible = job->symbol[1] != 'R' || !may_have_punycode(job->symbol);
	if (job->interruptible || !may_have_huge_binder(job->symbol))
		run(job);
}

static void run_cxx(struct job *job)
{
	job->demangler = cplus_demangle_v3_callback;
	job->options = DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT;
	job->interruptible = true;
	job->length = 0;
	if (strlen(job->symbol) <= MAX_SIZE_ON_OWN_STACK)
		run(job);
	else
		run_on_roomy_stack(job);
}

/* Rust's older mangling is C++'s with a hash as the last part, and may have dots before that. */
static const char *end_of_rust_hash(const char *symbol)
{
	for (const char *at = symbol; (at = strstr(at, "17h")); at++) {
		const char *digits = at + strlen("17h");

		if (strspn(digits, "0123456789abcdef") == RUST_HASH_DIGITS &&
		    digits[RUST_HASH_DIGITS] == 'E')
			return digits + RUST_HASH_DIGITS + 1;
	}
	return NULL;
}

/* These only make a local symbol unique, and differ from build to build. */
static void remove_serial_numbers(char *suffix)
{
	static const char *const marks[] = { ".llvm.", ".__uniq." };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		char *mark = strstr(suffix, marks[i]);
		const char *rest = mark ? strchrnul(mark + strlen(marks[i]), '.') : NULL;

		if (mark)
			memmove(mark, rest, strlen(rest) + 1);
	}
}

bool is_mangled(const char *symbol)
{
	return has_prefix(symbol, "_Z") || has_prefix(symbol, "_R");
}

char *demangle(struct demangler *demangler, const char *symbol)
{
	char *stem __free = NULL, *text __free = NULL, *name;
	const char *hash_end, *suffix;
	struct job job = {};

	if (!is_mangled(symbol) || strnlen(symbol, MAX_MANGLED_SIZE + 1) > MAX_MANGLED_SIZE ||
	    demangler->overruns >= MAX_DEMANGLER_OVERRUNS)
		return NULL;
	hash_end = end_of_rust_hash(symbol);
	suffix = strchrnul(hash_end ?: symbol, '.');
	stem = xstrndup(symbol, suffix - symbol);
	job.symbol = stem;
	job.text = text = xmalloc(MAX_DEMANGLED_SIZE);

	if (symbol[1] == 'R' || hash_end)
		run_rust(&job);
	if (symbol[1] == 'Z' && !job.done && !job.overran)
		run_cxx(&job);
	demangler->overruns += job.overran;
	if (!job.done || !job.length || memchr(text, '\0', job.length))
		return NULL;
	name = xasprintf("%.*s%s", (int)job.length, text, suffix);
	remove_serial_numbers(name + job.length);
	return name;
}
