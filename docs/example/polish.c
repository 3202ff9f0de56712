// SPDX-License-Identifier: BSD-2-Clause
/*
 * A tree-walking interpreter that shows its functions to bpfprof.
 *
 *	polish SCRIPT NUMBER [--native]
 *
 * A script is in prefix notation, and its last function is called with NUMBER:
 *
 *	def NAME BODY	a function of one argument, n
 *	NAME X		a call
 *	+ X Y, - X Y, < X Y, if X THEN ELSE
 *	for MS X	evaluate X over and over, for that much CPU time
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bpfprof.h"

#define MAX_FUNCTIONS 64
#define MAX_NODES 4096
#define MAX_WORD 32

struct call {
	struct bpfprof_frame frame;
	long n;
};

struct node;
typedef long eval_function(const struct node *node, struct call *call);

struct node {
	eval_function *eval;
	const struct node *operands[3];
	long value; /* a number, an operator or a function's index */
	int line;
};

static struct function {
	struct bpfprof_code code;
	char name[MAX_WORD];
	const struct node *body;
} functions[MAX_FUNCTIONS];
static int nr_functions;

static inline __attribute__((always_inline)) long operand(const struct node *node, int index,
							  struct call *call)
{
	return node->operands[index]->eval(node->operands[index], call);
}

static BPFPROF_EVAL long eval_number(const struct node *node, struct call *call)
{
	(void)call;
	return node->value;
}

static BPFPROF_EVAL long eval_argument(const struct node *node, struct call *call)
{
	(void)node;
	return call->n;
}

static BPFPROF_EVAL long eval_sum(const struct node *node, struct call *call)
{
	unsigned long x = operand(node, 0, call), y = operand(node, 1, call);

	return (long)(node->value == '+' ? x + y : x - y);
}

static BPFPROF_EVAL long eval_less(const struct node *node, struct call *call)
{
	long x = operand(node, 0, call);

	return x < operand(node, 1, call);
}

static BPFPROF_EVAL long eval_if(const struct node *node, struct call *call)
{
	return operand(node, operand(node, 0, call) ? 1 : 2, call);
}

static BPFPROF_EVAL long eval_for(const struct node *node, struct call *call)
{
	clock_t end = clock() + operand(node, 0, call) * (CLOCKS_PER_SEC / 1000);
	long result = 0;

	while (clock() < end)
		result = operand(node, 1, call);
	return result;
}

static BPFPROF_EVAL long eval_call(const struct node *node, struct call *caller)
{
	const struct function *function = &functions[node->value];
	struct call call = { .n = operand(node, 0, caller) };
	long result;

	caller->frame.line = node->line;
	bpfprof_enter(&call.frame, &function->code);
	result = function->body->eval(function->body, &call);
	bpfprof_leave(&call.frame);
	return result;
}

static const struct form {
	const char *word;
	eval_function *eval;
	int nr_operands;
} forms[] = {
	{ "n", eval_argument, 0 }, { "+", eval_sum, 2 }, { "-", eval_sum, 2 },
	{ "<", eval_less, 2 },	   { "if", eval_if, 3 }, { "for", eval_for, 2 },
};

#define NR_FORMS (sizeof(forms) / sizeof(*forms))

static FILE *script;
static int line = 1;

static int read_word(char word[MAX_WORD])
{
	int c;

	while (isspace(c = getc(script)))
		line += c == '\n';
	ungetc(c, script);
	return fscanf(script, "%31s", word) == 1;
}

/* Returns how many operands follow. */
static int parse_word(struct node *node, const char *word)
{
	char *end;

	for (size_t i = 0; i < NR_FORMS; i++)
		if (!strcmp(word, forms[i].word)) {
			*node = (struct node){ .eval = forms[i].eval,
					       .value = *word,
					       .line = line };
			return forms[i].nr_operands;
		}
	for (int i = 0; i < nr_functions; i++)
		if (!strcmp(word, functions[i].name)) {
			*node = (struct node){ .eval = eval_call, .value = i, .line = line };
			return 1;
		}
	*node = (struct node){ .eval = eval_number, .value = strtol(word, &end, 10), .line = line };
	if (*end)
		errx(1, "line %d: '%s' is not defined", line, word);
	return 0;
}

static const struct node *parse_expression(void)
{
	static struct node nodes[MAX_NODES], *next = nodes;
	struct node *node = next;
	char word[MAX_WORD];

	if (next++ == nodes + MAX_NODES || !read_word(word))
		errx(1, "line %d: the script is too long, or ends too soon", line);
	for (int i = 0, count = parse_word(node, word); i < count; i++)
		node->operands[i] = parse_expression();
	return node;
}

static void parse_script(const char *path)
{
	char word[MAX_WORD];

	script = fopen(path, "r");
	if (!script)
		err(1, "%s", path);
	while (read_word(word) || !nr_functions) {
		struct function *function = &functions[nr_functions];

		if (nr_functions++ == MAX_FUNCTIONS || feof(script) || strcmp(word, "def") != 0 ||
		    !read_word(function->name))
			errx(1, "line %d: expected 'def NAME', at most %d times", line,
			     MAX_FUNCTIONS);
		function->code = (struct bpfprof_code){ function->name, path, line };
		function->body = parse_expression();
	}
	fclose(script);
}

/* ISO C has no cast from a function to void *. */
static void register_eval(eval_function *eval)
{
	if (bpfprof_register_eval(__extension__(void *) eval))
		err(1, "bpfprof_register_eval");
}

int main(int argc, char **argv)
{
	struct node number = { .eval = eval_number }, start = { .operands = { &number } };
	struct call outside = { .n = 0 };

	if (argc < 3)
		errx(2, "usage: polish SCRIPT NUMBER [--native]");
	register_eval(eval_number);
	register_eval(eval_call);
	for (size_t i = 0; i < NR_FORMS; i++)
		register_eval(forms[i].eval);
	if (argc > 3 && !strcmp(argv[3], "--native"))
		bpfprof_register_eval(NULL);

	parse_script(argv[1]);
	number.value = strtol(argv[2], NULL, 10);
	start.value = nr_functions - 1;
	printf("%ld\n", eval_call(&start, &outside));
	return 0;
}
