// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/accounting.h"

#include "base/clock.h"
#include "offcpu/brief_threads.h"
#include "profile/fiber.h"
#include "profile/row_copier.h"

/*
 * The most that a sample's weight is scaled up. A larger factor is a sign that other samples are
 * missing. But if none were lost, too few on-CPU samples mean that a hypervisor held the machine
 * up. They are then still a fair picture, and MAX_STARVED_FACTOR applies.
 */
#define MAX_FACTOR 4
#define MAX_STARVED_FACTOR 100

/*
 * A thread that lives longer than this is not brief, and keeps all its time, with or without a
 * stack.
 */
#define MAX_BRIEF_LIFE (2 * NSEC_PER_SEC)

/*
 * A thread that waits for the interpreter lock this soon after releasing it was only handing it
 * over.
 */
#define MAX_HANDOVER_RUN (200 * NSEC_PER_USEC)

struct account {
	u32 thread;
	u32 owner;    /* the process's ID, or 0 for a main thread */
	u64 birth;    /* 0 unless the thread started during the run */
	u64 time;     /* all time before this is in the profile or in a time pool */
	u64 ran;      /* the thread's CPU time by @time */
	u64 nr_waits; /* the waits that had begun by @time */
	struct time_pool pools[NR_POOLS];
	enum thread_state usual_state; /* as its last wait began; for time that has no stack */
	bool is_closed;
	bool is_brief; /* it has ended, soon after its birth */

	/* The wait that is in progress, if its stack is known. */
	struct open_wait {
		u64 since; /* 0 if there is none */
		u64 stride;
		enum thread_state state;
		struct named_sample named;
		bool is_counted;
		bool is_handover;
	} wait;
	/*
	 * The note that ends a handover is held back: its state depends on what the thread does
	 * next.
	 */
	struct clock_note held_note;
	bool holds_note;
};

enum thread_state wait_thread_state(enum wait_state state)
{
	static const enum thread_state states[] = {
		[WAIT_NONE] = STATE_RUNNING,
		[WAIT_SLEEPING] = STATE_SLEEPING,
		[WAIT_IO] = STATE_IO,
		[WAIT_RUNNABLE] = STATE_RUNNABLE,
		[WAIT_STOPPED] = STATE_STOPPED,
		[WAIT_LOCK] = STATE_LOCK,
		[WAIT_HANDOVER] = STATE_RUNNABLE,
	};

	return states[state];
}

static void account_free(struct account *account)
{
	for (enum time_pool_kind kind = 0; kind < NR_POOLS; kind++)
		time_pool_deinit(&account->pools[kind]);
	free(account);
}

void accounting_deinit(struct accounting *accounting)
{
	u64map_for_each(slot, &accounting->by_clock)
		account_free(slot->pointer);
	u64map_deinit(&accounting->by_clock);
}

/* Converts @time to microseconds from the profile's start. */
static u64 profile_time(const struct accounting *accounting, u64 time)
{
	return (max(time, *accounting->start_time) - *accounting->start_time) / NSEC_PER_USEC;
}

/* A sample of a wait from @start to @end, or an on-CPU sample at @start. It has no values yet. */
static struct timed_sample make_sample(struct accounting *accounting, struct named_sample named,
				       enum thread_state state, u64 start, u64 end)
{
	struct profile *profile = accounting->profile;
	u64 time = profile_time(accounting, start);

	return (struct timed_sample){
		.time = time,
		.span = state == STATE_RUNNING ? 0 :
						 max(profile_time(accounting, end) - time, 1ULL),
		.site = profile_add_site(profile, named.thread,
					 profile_add_state(profile, named.stack, state),
					 named.labels),
		.resumed = named.resumed,
	};
}

/* The time from account->time to @time. Both are rounded down to microseconds, so pieces add up. */
static u64 time_until(const struct account *account, u64 time)
{
	return (max(time, account->time) / NSEC_PER_USEC - account->time / NSEC_PER_USEC) *
	       NSEC_PER_USEC;
}

/*
 * Adds the time up to @time to the pools. Only the thread's totals, @ran and @nr_waits, are known.
 */
static void advance(struct accounting *accounting, struct account *account, u64 time, u64 ran,
		    u64 nr_waits)
{
	u64 uncounted = nr_waits - min(account->nr_waits, nr_waits);
	u64 elapsed = time_until(account, time);
	u64 unaccounted = ran - min(account->ran, ran);
	u64 running = min(unaccounted, elapsed);

	if (accounting->options->mode == MODE_WALL)
		account->pools[POOL_RUNNING].owed.time += running;
	account->pools[POOL_WAITING].owed.time += elapsed - running;
	account->pools[POOL_WAITING].owed.count += uncounted;
	account->time = max(account->time, time);
	account->ran += running;
	account->nr_waits += uncounted;
}

/* Accounts for the open wait up to @time. Only the first piece of a wait is counted. */
static void account_wait(struct accounting *accounting, struct account *account, u64 time)
{
	struct time_pool *pool = &account->pools[POOL_WAITING];
	struct open_wait *wait = &account->wait;
	u64 count = !wait->is_counted, length = time_until(account, time);
	struct timed_sample sample;

	if (time <= account->time)
		return;
	sample = make_sample(accounting, wait->named, wait->state, account->time, time);
	if (wait->stride > 1) {
		sample.values[WEIGHT] = wait->stride * (time - account->time);
		sample.values[COUNT_VALUE] = wait->stride * count;
		pool->owed.time += length;
		pool->owed.count += count;
		time_pool_add(pool, sample);
	} else {
		sample.values[WEIGHT] = length / NSEC_PER_USEC;
		sample.values[COUNT_VALUE] = count;
		if (sample.values[WEIGHT])
			profile_add_sample(accounting->profile, &sample);
	}
	if (sample.values[WEIGHT]) {
		account->nr_waits += count;
		wait->is_counted = true;
	}
	wait->named.resumed = false;
	account->time = time;
}

bool accounting_expect(const struct accounting *accounting, const struct sample *swept)
{
	const struct account *account = u64map_get_pointer(&accounting->by_clock, swept->clock);

	if (account && account->holds_note)
		return account->held_note.time <= swept->since;
	return account && !account->is_closed && account->time <= swept->since &&
	       !account->wait.since;
}

static struct account *open_account(struct accounting *accounting, const struct sample *sample)
{
	struct u64map_slot *slot = u64map_insert(&accounting->by_clock, sample->clock);
	struct account *account = xcalloc(1, sizeof(*account));

	if (slot->pointer)
		account_free(slot->pointer);
	account->time = sample->since;
	account->birth = sample->state == WAIT_NONE ? 0 : sample->since;
	account->owner = sample->tid == sample->pid ? 0 : sample->pid;
	account->usual_state = STATE_SLEEPING;
	return slot->pointer = account;
}

/* A long wait is unlike the thread's other waits, so it gets [truncated], and not their stacks. */
static void open_unread_wait(struct accounting *accounting, struct account *account,
			     const struct clock_note *note)
{
	struct profile *profile = accounting->profile;
	struct frame truncated = { .kind = FRAME_TRUNCATED,
				   .name = profile_add_string(profile, "[truncated]") };

	accounting->nr_unread++;
	account->wait = (struct open_wait){
		.since = note->since,
		.state = wait_thread_state(note->state),
		.named = { .thread = account->thread,
			   .stack = profile_add_call(profile, EMPTY_STACK,
						     profile_add_frame(profile, truncated)) },
	};
}

/* A thread that is woken only to retry the interpreter lock is still waiting for that lock. */
static void follow_wait(struct accounting *accounting, struct account *account,
			const struct clock_note *note)
{
	struct open_wait *wait = &account->wait;

	if (note->is_claimed)
		wait->stride = 1;
	if (note->woken && wait->state != STATE_LOCK) {
		account_wait(accounting, account, min(note->woken, note->time));
		wait->state = STATE_RUNNABLE;
	}
	account_wait(accounting, account, note->time);
	if (note->event == CLOCK_QUEUED && wait->state == STATE_SLEEPING)
		wait->state = STATE_LOCK;
}

static void apply_note(struct accounting *accounting, struct account *account,
		       const struct clock_note *note)
{
	u64 length = note->time - note->since;
	bool ends = note->event == CLOCK_SWITCHED_IN || note->event == CLOCK_STOPPED;
	bool is_open = account->wait.since == note->since && note->state != WAIT_NONE;

	if (!is_open && !ends)
		return;
	if (!is_open) {
		account->wait.since = 0;
		advance(accounting, account, note->since, note->ran, note->nr_waits);
		if (note->state != WAIT_NONE)
			account->usual_state = wait_thread_state(note->state);
		if ((note->is_claimed || note->event == CLOCK_STOPPED) &&
		    note->state != WAIT_NONE && length >= LONG_WAIT)
			open_unread_wait(accounting, account, note);
	}
	if (account->wait.since)
		follow_wait(accounting, account, note);
	if (note->state == WAIT_NONE)
		advance(accounting, account, note->time, note->ran + length, note->nr_waits);
	else
		advance(accounting, account, note->time, note->ran,
			note->nr_waits + (ends && length));

	if (ends)
		account->wait.since = 0;
	account->is_closed = note->event == CLOCK_STOPPED;
	/* A thread ends on a CPU. */
	account->is_brief = account->is_closed && note->state == WAIT_NONE && account->birth &&
			    note->time - account->birth < MAX_BRIEF_LIFE;
}

static void end_handover(struct accounting *accounting, struct account *account, bool was_for_lock)
{
	if (!account->holds_note)
		return;
	if (was_for_lock)
		account->wait.state = STATE_LOCK;
	account->holds_note = false;
	apply_note(accounting, account, &account->held_note);
}

/* Whether @next is a wait for the lock that comes right after the held note. */
static bool wants_lock_back(const struct account *account, const struct sample *next)
{
	return next->state == WAIT_LOCK && next->since - account->held_note.time < MAX_HANDOVER_RUN;
}

void accounting_add_note(struct accounting *accounting, const struct clock_note *note)
{
	struct account *account = u64map_get_pointer(&accounting->by_clock, note->clock);

	if (!account)
		return;
	end_handover(accounting, account, false);
	if (!account->wait.is_handover || account->wait.since != note->since ||
	    note->event == CLOCK_STOPPED) {
		apply_note(accounting, account, note);
	} else if (note->event == CLOCK_SWITCHED_IN) {
		account->held_note = *note;
		account->holds_note = true;
	} else if (note->is_claimed) {
		account->wait.stride = 1;
	}
}

void accounting_add_sample(struct accounting *accounting, const struct sample *sample,
			   struct named_sample named)
{
	struct account *account = sample->header.type == RECORD_THREAD ?
					  open_account(accounting, sample) :
					  u64map_get_pointer(&accounting->by_clock, sample->clock);
	u64 time = sample->header.time;
	struct timed_sample tick;

	if (!account)
		return;
	end_handover(accounting, account, wants_lock_back(account, sample));
	account->thread = named.thread;
	if (sample->header.type == RECORD_EXEC)
		return;
	account->wait.since = 0;
	advance(accounting, account, sample->since, sample->ran, sample->nr_waits);
	if (sample->state != WAIT_NONE) {
		account->usual_state = wait_thread_state(sample->state);
		account->wait = (struct open_wait){ .since = sample->since,
						    .stride = sample->weight,
						    .state = account->usual_state,
						    .named = named,
						    .is_handover = sample->state == WAIT_HANDOVER };
	} else if (sample->header.type != RECORD_THREAD) {
		advance(accounting, account, time, sample->ran + time - min(sample->since, time),
			sample->nr_waits);
		tick = make_sample(accounting, named, STATE_RUNNING, time, time);
		tick.values[WEIGHT] = accounting->options->period;
		tick.values[COUNT_VALUE] = 1;
		account->pools[POOL_RUNNING].owed.count++;
		time_pool_add(&account->pools[POOL_RUNNING], tick);
	}
}

static struct time_pool *ready_time_pool(struct accounting *accounting, struct account *account,
					 enum time_pool_kind kind)
{
	struct time_pool *pool = &account->pools[kind];

	if (pool->owed.time)
		pool->stackless =
			make_sample(accounting, (struct named_sample){ .thread = account->thread },
				    kind == POOL_RUNNING ? STATE_RUNNING : account->usual_state,
				    account->time, account->time);
	return pool;
}

static struct time_pool_terms terms_of(const struct accounting *accounting,
				       enum time_pool_kind kind)
{
	return (struct time_pool_terms){ accounting->options->period,
					 kind == POOL_RUNNING && !accounting->has_lost ?
						 MAX_STARVED_FACTOR :
						 MAX_FACTOR };
}

static struct brief_key brief_key_of(const struct accounting *accounting,
				     const struct account *account)
{
	const struct thread *thread = profile_thread(accounting->profile, account->thread);

	return (struct brief_key){ account->owner, thread->process_name, thread->cgroup };
}

static void pool_brief_threads(struct accounting *accounting)
{
	struct brief_threads brief = { .profile = accounting->profile };

	u64map_for_each(slot, &accounting->by_clock) {
		const struct account *account = slot->pointer;

		if (account->is_brief)
			brief_threads_lend(&brief, brief_key_of(accounting, account),
					   &account->pools[POOL_RUNNING]);
	}
	u64map_for_each(slot, &accounting->by_clock) {
		struct account *account = slot->pointer;

		if (account->is_brief)
			brief_threads_take(&brief, brief_key_of(accounting, account),
					   ready_time_pool(accounting, account, POOL_RUNNING));
	}
	brief_threads_settle(&brief, terms_of(accounting, POOL_RUNNING));
}

/*
 * Whether the thread may still end as a brief one. Its only sample is then held back, so that it
 * can stand for other threads that end without any.
 */
static bool may_yet_lend(const struct account *account, u64 time)
{
	const struct time_pool *running = &account->pools[POOL_RUNNING];

	return !account->is_closed && account->birth && time < account->birth + MAX_BRIEF_LIFE &&
	       running->samples.count == 1 && !running->has_fallback;
}

void accounting_settle(struct accounting *accounting, u64 time, enum settling settling)
{
	id_list closed = {};

	pool_brief_threads(accounting);
	u64map_for_each(slot, &accounting->by_clock) {
		struct account *account = slot->pointer;
		const struct open_wait *wait = &account->wait;

		end_handover(accounting, account, false);
		if (wait->since && wait->stride <= 1 && wait->since + LONG_WAIT <= time)
			account_wait(accounting, account, time);
		for (enum time_pool_kind kind = 0; kind < NR_POOLS; kind++) {
			if (kind == POOL_RUNNING && settling == SETTLE_ROUND &&
			    may_yet_lend(account, time))
				continue;
			time_pool_settle(ready_time_pool(accounting, account, kind),
					 accounting->profile, terms_of(accounting, kind),
					 settling == SETTLE_RUN || account->is_closed);
		}
		if (account->is_closed)
			vec_push(&closed, slot->key);
	}
	vec_for_each(clock, &closed) {
		account_free(u64map_get_pointer(&accounting->by_clock, *clock));
		u64map_remove(&accounting->by_clock, *clock);
	}
	vec_deinit(&closed);
}

static void move_time_pools(struct time_pool *pools, struct row_copier *copier)
{
	for (struct time_pool *pool = pools; pool < pools + NR_POOLS; pool++) {
		pool->has_fallback = false;
		pool->stackless.time = 0;
		if (pool->owed.time)
			pool->stackless.site =
				row_copier_map(copier, TABLE_SITES, pool->stackless.site);
	}
}

static void map_rows(struct accounting *accounting, struct row_copier *copier)
{
	u64map_for_each(slot, &accounting->by_clock) {
		struct account *account = slot->pointer;
		struct named_sample *named = &account->wait.named;

		account->thread = row_copier_map(copier, TABLE_THREADS, account->thread);
		move_time_pools(account->pools, copier);
		if (!account->wait.since)
			continue;
		/* The new profile numbers its fibers anew, so only a root fiber keeps its label. */
		if (labels_fiber(copier->from, named->labels) > ROOT_FIBER)
			named->labels = profile_labels(copier->from, named->labels)->others;
		named->thread = row_copier_map(copier, TABLE_THREADS, named->thread);
		named->stack = row_copier_map(copier, TABLE_STACKS, named->stack);
		named->labels = row_copier_map(copier, TABLE_LABELS, named->labels);
	}
}

void accounting_move(struct accounting *accounting, struct profile *to)
{
	struct row_copier copier;

	row_copier_init(&copier, accounting->profile, to);
	map_rows(accounting, &copier);
	row_copier_copy(&copier);
	map_rows(accounting, &copier);
	row_copier_deinit(&copier);
	accounting->profile = to;
}
