// SPDX-License-Identifier: BSD-2-Clause
#include "record/learner.h"

#include "bpf/abi/learned.h"
#include "effects.h"
#include "record/live_code.h"

/* Samples seldom interrupt the same instruction twice, so this many more are learned with each. */
#define LOOKAHEAD 32

/* Beyond this many addresses of a process, the record of what has been learned starts anew. */
#define MAX_ADDRESSES (1U << 17)

/*
 * A sample that the frame pointer unwinds scores 1, and one that needs a new rule loses the
 * penalty. So frame pointers stay trusted if they fail only in prologues and epilogues. Each loss
 * of that trust costs some stacks, and doubles the score that it takes to regain it.
 */
#define PENALTY 8
#define FIRST_TRUSTED_SCORE 16
#define MAX_SPARE_SCORE 48
#define MAX_DOUBLINGS 8

struct learned {
	struct u64map code; /* by tag: the hash of the code that it was learned for, plus one */
	struct u64map tail_callers; /* by address */
	int score;
	int nr_doublings;
};

static void free_learned(void *state)
{
	struct learned *learned = state;

	u64map_deinit(&learned->code);
	u64map_deinit(&learned->tail_callers);
}

static struct learned *learned_of(const struct learner *learner)
{
	static const struct attachment_type type = { sizeof(struct learned),
						     .deinit = free_learned };

	return attachment_get(&learner->process->attachments, &type);
}

static struct inference *code_of(const struct learner *learner)
{
	return live_code_at(learner->process, learner->sample->header.time, INFER_STRICT);
}

static struct learned_rule entry_at(const struct learner *learner, u64 pc, bool is_interrupted)
{
	return (struct learned_rule){
		.tag = learned_tag(&learner->sample->image, pc, is_interrupted),
		.code = learned_code_hash(inference_code_at(code_of(learner), pc)),
	};
}

static struct learned_rule entry_for(const struct learner *learner,
				     const struct native_frame *frame)
{
	return entry_at(learner, resume_address(frame), frame->is_exact);
}

static void send_entry(const struct learner *learner, struct learned_rule entry,
		       struct unwind_rule rule)
{
	entry.rule = rule;
	if (learner->source)
		source_notify(learner->source, note_rule, &entry);
}

static void learn(const struct learner *learner, struct learned_rule entry, struct unwind_rule rule)
{
	struct learned *learned = learned_of(learner);

	if (learned->code.count == MAX_ADDRESSES)
		u64map_deinit(&learned->code);
	u64map_insert(&learned->code, entry.tag)->value = entry.code + 1ULL;
	send_entry(learner, entry, rule);
}

static bool is_learned(const struct learner *learner, struct learned_rule entry)
{
	return u64map_get(&learned_of(learner)->code, entry.tag) == entry.code + 1ULL;
}

/* The search for the rule at @address has mostly passed these instructions already. */
static void learn_ahead(const struct learner *learner, u64 address, enum rule_source source)
{
	struct native_frame next = { .pc = address, .is_exact = true };
	struct unwind_rule rule;
	struct insn insn;

	for (int i = 0; i < LOOKAHEAD && inference_decode(code_of(learner), next.pc, &insn); i++) {
		next.pc += insn.flow == FLOW_JUMP ? insn.target : insn.size;
		if (insn_ends_path(&insn) ||
		    !find_generated_rule(learner->process, learner->sample->header.time, &next,
					 source, &rule))
			return;
		learn(learner, entry_at(learner, next.pc, true), rule);
		if (insn.flow == FLOW_CALL && rule_fits_caller(&rule))
			learn(learner, entry_at(learner, next.pc, false), rule);
	}
}

void learn_rule(struct learner *learner, const struct native_frame *frame,
		const struct unwind_rule *rule, enum rule_source source)
{
	struct learned_rule entry = entry_for(learner, frame);

	if (!is_learned(learner, entry)) {
		learner->is_news = true;
		learn_ahead(learner, resume_address(frame), source);
	}
	learn(learner, entry, *rule);
}

void learn_guess(struct learner *learner, const struct native_frame *frame)
{
	learner->has_guess = true;
	learn(learner, entry_for(learner, frame), (struct unwind_rule){ .kind = LEARNED_GUESS });
}

void learn_nothing(struct learner *learner, const struct unwind_state *state)
{
	struct learned_rule entry = {
		.tag = learned_tag(&learner->sample->image, state->regs.pc, state->interrupted),
		.code = learned_code_hash(state->code),
	};

	send_entry(learner, entry, (struct unwind_rule){ .kind = LEARNED_GUESS });
}

void doubt_guess(struct learner *learner, const struct native_frame *frame)
{
	struct learned_rule entry = entry_for(learner, frame);

	if (is_learned(learner, entry))
		return;
	learner->is_news = true;
	send_entry(learner, entry, (struct unwind_rule){ .kind = LEARNED_ASK });
}

void unlearn_rule(struct learner *learner, const struct native_frame *frame)
{
	send_entry(learner, entry_for(learner, frame), (struct unwind_rule){ .kind = LEARNED_ASK });
}

bool has_changed_since_learned(const struct learner *learner, const struct native_frame *frame)
{
	struct learned_rule entry = entry_for(learner, frame);

	return u64map_get(&learned_of(learner)->code, entry.tag) && !is_learned(learner, entry);
}

void learn_tail_caller(struct learner *learner, const struct native_frame *caller)
{
	struct u64map *callers = &learned_of(learner)->tail_callers;

	if (callers->count < MAX_ADDRESSES)
		u64map_insert(callers, caller->pc)->value = true;
}

bool is_known_tail_caller(const struct learner *learner, const struct native_frame *caller)
{
	return u64map_get(&learned_of(learner)->tail_callers, caller->pc);
}

/* Returns whether frame pointers are now trusted. */
static bool update_score(struct learned *learned, bool is_news)
{
	int trusted = FIRST_TRUSTED_SCORE << learned->nr_doublings, old = learned->score;

	learned->score = is_news ? max(old - PENALTY, 0) : min(old + 1, trusted + MAX_SPARE_SCORE);
	if (old >= trusted && learned->score < trusted)
		learned->nr_doublings = min(learned->nr_doublings + 1, MAX_DOUBLINGS);
	return learned->score >= trusted;
}

/* The verdict is sent each time, since its entry may have been evicted. */
void learner_finish(const struct learner *learner)
{
	struct learned_rule entry = { .tag = learned_default_tag(&learner->sample->image) };
	bool is_trusted;

	if (!learner->is_news && (!learner->has_guess || learner->has_rule))
		return;
	is_trusted = update_score(learned_of(learner), learner->is_news);
	send_entry(learner, entry,
		   (struct unwind_rule){ .kind = is_trusted ? LEARNED_GUESS : LEARNED_ASK });
}
