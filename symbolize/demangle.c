// SPDX-License-Identifier: BSD-2-Clause
/*
 * Most manglings can refer back to their own parts, so a few hundred crafted bytes can keep
 * libiberty busy for years, with or without output. libiberty cannot be told to stop, so we longjmp
 * out of it: from the output callback when the name is too long, and from a timer's signal handler
 * when the time is up.
 *
 * The D demangler may be inside malloc() at that moment, where a jump is unsafe. For D, the signal
 * handler erases the symbol instead, and the demangler then fails by itself.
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

#define TIME_LIMIT (50 * NSEC_PER_MSEC) /* of CPU time, for one run of a demangler */
#define TIMER_SIGNAL SIGRTMIN

/*
 * For C++, libiberty reserves stack in proportion to the square of the symbol's length, and by
 * default refuses symbols longer than this. Real templates are longer, so they are demangled on a
 * thread with a large stack.
 */
#define MAX_SIZE_ON_OWN_STACK (DEMANGLE_RECURSION_LIMIT / 2)
#define LARGE_STACK_SIZE (256 * MiB)

#define RUST_HASH_DIGITS 16
#define DIGITS "0123456789"

struct job {
	int (*demangler)(const char *symbol, int options, demangle_callbackref emit, void *job);
	char *symbol;
	int options;
	bool interruptible; /* the demangler will not call malloc() */
	bool erasable;	    /* the demangler stops if the symbol is erased */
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
	if (running && running->erasable) {
		memset(running->symbol, 0, strlen(running->symbol));
		running->overran = true;
	}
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

static void run_on_large_stack(struct job *job)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (!pthread_attr_setstacksize(&attributes, LARGE_STACK_SIZE) &&
	    !pthread_create(&thread, &attributes, run, job))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

/* libiberty's Rust demangler calls malloc() only for Punycode. */
static bool may_have_punycode(const char *symbol)
{
	for (const char *at = symbol; (at = strchr(at, 'u')); at++)
		if (isdigit((u8)at[1]))
			return true;
	return false;
}

/* The Rust demangler can spin without output only while it counts the lifetimes of a for<...>. */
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

/* @style is DMGL_JAVA or 0. */
static void run_cxx(struct job *job, int style)
{
	job->demangler = cplus_demangle_v3_callback;
	job->options = style | DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT;
	job->interruptible = true;
	job->length = 0;
	if (strlen(job->symbol) <= MAX_SIZE_ON_OWN_STACK)
		run(job);
	else
		run_on_large_stack(job);
}

/*
 * Returns the length of a D name without its parameters: in "app.sum!(int).sum(int[]) const", the
 * offset of "(int[]) const".
 */
static size_t length_before_parameters(const char *name)
{
	const char *close = strrchr(name, ')');
	size_t depth = 0;

	if (!close || strchr(close, '.'))
		return strlen(name);
	for (const char *at = close; at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return at[-1] == '!' ? strlen(name) : (size_t)(at - name);
	}
	return strlen(name);
}

static int d_demangle_callback(const char *symbol, int options, demangle_callbackref output,
			       void *context)
{
	char *name __free = dlang_demangle(symbol, options);
	size_t length = name ? length_before_parameters(name) : 0;
	struct job *job = context;

	/* A jump out of the callback would leak the name. */
	if (length > MAX_DEMANGLED_SIZE)
		job->overran = true;
	else
		output(name, length, job);
	return name != NULL;
}

/* The D demangler has no limit on its recursion, so it always gets the large stack. */
static void run_d(struct job *job)
{
	job->demangler = d_demangle_callback;
	job->erasable = true;
	run_on_large_stack(job);
	if (job->done || job->overran || !strstr(job->symbol, "NkM"))
		return;
	/* Some versions of libiberty know a "return scope" parameter only as "scope return". */
	for (char *at = job->symbol; (at = strstr(at, "NkM"));)
		at = mempcpy(at, "MNk", strlen("MNk"));
	run_on_large_stack(job);
}

/*
 * Java's mangling is C++'s, with a J before the return type. GraalVM also puts a class's package,
 * with its dots, into the class's name. Returns the end of the method's name, or NULL if @symbol is
 * not Java's.
 */
static const char *end_of_java_name(const char *symbol)
{
	char *at = (char *)symbol + strlen("_ZN");
	bool has_package = false;

	if (!has_prefix(symbol, "_ZN"))
		return NULL;
	while (isdigit((u8)*at)) {
		size_t length = strtoul(at, &at, 10);

		if (!length || strnlen(at, length) < length)
			return NULL;
		has_package |= memchr(at + 1, '.', length - 1) != NULL;
		at += length;
	}
	return *at == 'E' && (has_package || at[1] == 'J') ? at + 1 : NULL;
}

/*
 * Rust's legacy mangling is C++'s with a hash as the last part, and may have dots before the hash.
 * Returns the end of the mangled name, or NULL if it has no such hash.
 */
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

/* Removes the suffixes that only make a local symbol unique, and differ from build to build. */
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

static bool is_mangled(const char *symbol)
{
	return has_prefix(symbol, "_Z") || has_prefix(symbol, "_R") ||
	       has_prefix(symbol, "_Dmain") || (has_prefix(symbol, "_D") && isdigit((u8)symbol[2]));
}

static bool is_too_long(const char *symbol)
{
	return strnlen(symbol, MAX_MANGLED_SIZE + 1) > MAX_MANGLED_SIZE;
}

static char *with_suffix(const char *stem, size_t length, const char *suffix)
{
	char *name = xasprintf("%.*s%s", (int)length, stem, suffix);

	remove_serial_numbers(name + length);
	return name;
}

char *demangle(struct demangler *demangler, const char *symbol)
{
	char *stem __free = NULL, *text __free = NULL;
	const char *hash_end, *java_end, *suffix;
	struct job job = {};

	if (!is_mangled(symbol) || is_too_long(symbol) ||
	    demangler->overruns >= MAX_DEMANGLER_OVERRUNS)
		return NULL;
	hash_end = end_of_rust_hash(symbol);
	java_end = hash_end ? NULL : end_of_java_name(symbol);
	suffix = java_end ? "" : strchrnul(hash_end ?: symbol, '.');
	stem = xstrndup(symbol, (java_end ?: suffix) - symbol);
	job.symbol = stem;
	job.text = text = xmalloc(MAX_DEMANGLED_SIZE);

	if (symbol[1] == 'D')
		run_d(&job);
	else if (symbol[1] == 'R' || hash_end)
		run_rust(&job);
	if (symbol[1] == 'Z' && !job.done && !job.overran)
		run_cxx(&job, java_end ? DMGL_JAVA : 0);
	demangler->overruns += job.overran;
	if (!job.done || job.overran || !job.length || memchr(text, '\0', job.length))
		return NULL;
	return with_suffix(text, job.length, suffix);
}

/* GNAT numbers unnamed blocks and loops, as in "__B_1", and libiberty refuses such symbols. */
static void remove_ada_scopes(char *symbol, const char *mark)
{
	for (char *at = symbol; (at = strstr(at, mark));) {
		char *rest = at + strlen(mark);

		rest += strspn(rest, DIGITS);
		if (has_prefix(rest, "__"))
			memmove(at, rest, strlen(rest) + 1);
		else
			at = rest;
	}
}

/* libiberty's buffer has room to spell out one attribute such as 'Read, and overflows with more. */
static bool goes_on_after_stream_attribute(const char *symbol)
{
	for (const char *at = symbol; (at = strchr(at, 'S')); at++)
		if (at[1] && has_prefix(at + 2, "__") && !isdigit((u8)at[4]))
			return true;
	return false;
}

/*
 * Turns each "__" into a dot. This serves for symbols that libiberty cannot demangle, such as the
 * generated procedure cartIP that initializes a Cart.
 */
static char *with_dots(const char *symbol)
{
	char *name = xstrdup(symbol), *out = name;

	for (const char *at = symbol; *at; at++) {
		if (has_prefix(at, "__")) {
			*out++ = '.';
			at++;
		} else {
			*out++ = *at;
		}
	}
	*out = '\0';
	return name;
}

char *demangle_ada(const char *symbol)
{
	const char *suffix = strchrnul(symbol, '.');
	char *stem __free = NULL, *text __free = NULL;

	if (is_too_long(symbol))
		return NULL;
	stem = xstrndup(symbol, suffix - symbol);
	remove_ada_scopes(stem, "__B_");
	remove_ada_scopes(stem, "__L_");
	if (!goes_on_after_stream_attribute(stem))
		text = ada_demangle(stem, DMGL_GNAT);
	if (!text || text[0] == '<') {
		free(text);
		text = with_dots(stem);
	}
	/* A nested subprogram has a serial number. */
	if (*suffix && isdigit((u8)suffix[1]))
		suffix += 1 + strspn(suffix + 1, DIGITS);
	return with_suffix(text, strlen(text), suffix);
}
