// SPDX-License-Identifier: BSD-2-Clause
/*
 * This only splits the source into tokens and pairs its brackets. Whether a slash starts a regular
 * expression is judged by the token before it. If that ever goes wrong the brackets no longer pair
 * up, and the script then gets no classes at all.
 */
#include "runtime/v8/outline.h"

#include <ctype.h>

#define MAX_DEPTH 4096
#define MAX_NAME 256

enum opener {
	PARENTHESIS,
	CONDITION, /* the parenthesis of a statement, after which an operand may come */
	SQUARE,
	BRACE,
	SUBSTITUTION, /* in a template */
};

struct bracket {
	enum opener opener;
	u32 name;	/* as in struct js_stretch */
	u32 next_class; /* the same for a class whose body is the next brace here */
	u32 subclass;	/* and for one that extends that class, and so has the brace after */
};

struct token {
	const u8 *text;
	size_t size;
	bool is_word;
	bool is_member; /* it follows a dot, and so is no keyword */
};

struct scanner {
	struct js_outline *outline;
	const u8 *at, *end;
	const u8 *counted; /* @position and the lines are up to date as far as this */
	u64 position;
	VEC(struct bracket) brackets; /* the first stands for the script */
	struct token last[3];	      /* the latest first */
	bool expects_operand;
	bool is_lost;
};

static void count_up_to(struct scanner *s, const u8 *end)
{
	for (const u8 *at = s->counted; at < end; at++) {
		size_t left = s->end - at;

		s->position += ((*at & 0xc0) != 0x80) + (*at >= 0xf0);
		if (*at == '\n' || (*at == '\r' && (left == 1 || at[1] != '\n')) ||
		    (*at == 0xe2 && left > 2 && at[1] == 0x80 && (at[2] | 1) == 0xa9))
			vec_push(&s->outline->lines, s->position);
	}
	s->counted = max(s->counted, end);
}

/* From here on, the innermost bracket is the last of s->brackets. */
static void note_stretch(struct scanner *s)
{
	struct js_outline *outline = s->outline;
	u32 name = vec_last(&s->brackets)->name;

	if (name == (outline->stretches.count ? vec_last(&outline->stretches)->name : 0))
		return;
	count_up_to(s, s->at);
	vec_push(&outline->stretches, (struct js_stretch){ s->position, name });
}

static bool is(const struct token *token, const char *text)
{
	return token->size == strlen(text) && !token->is_member &&
	       !memcmp(token->text, text, token->size);
}

static bool is_any(const struct token *token, const char *const *words)
{
	while (*words && !is(token, *words))
		words++;
	return *words;
}

static u32 add_name(struct scanner *s, const struct token *token)
{
	u32 name = s->outline->names.count + 1;

	if (!token->is_word || token->is_member || token->size > MAX_NAME)
		return 0;
	vec_append(&s->outline->names, (const char *)token->text, token->size);
	vec_push(&s->outline->names, '\0');
	return name;
}

/* A class without a name of its own gets that of the variable which it is assigned to. */
static void name_class(struct scanner *s, const struct token *next)
{
	u32 *name = &vec_last(&s->brackets)->next_class;

	if (is(&s->last[1], "extends"))
		swap(*name, vec_last(&s->brackets)->subclass);
	if (next->is_word && !is(next, "extends"))
		*name = add_name(s, next);
	else if ((next->is_word || is(next, "{")) && is(&s->last[1], "="))
		*name = add_name(s, &s->last[2]);
}

static void open_bracket(struct scanner *s, enum opener opener)
{
	struct bracket bracket = { .opener = opener }, *outer = vec_last(&s->brackets);

	if (opener == BRACE) {
		bracket.name = outer->next_class;
		outer->next_class = outer->subclass;
		outer->subclass = 0;
	}
	s->is_lost |= s->brackets.count == MAX_DEPTH;
	vec_push(&s->brackets, bracket);
	note_stretch(s);
}

/* Returns what it has closed, which must be one of the two. */
static enum opener close_bracket(struct scanner *s, enum opener one, enum opener other)
{
	enum opener opener = vec_last(&s->brackets)->opener;

	s->is_lost |= s->brackets.count == 1 || (opener != one && opener != other);
	s->brackets.count -= !s->is_lost;
	note_stretch(s);
	return opener;
}

static bool skip(struct scanner *s, const char *text)
{
	size_t size = strlen(text);

	if ((size_t)(s->end - s->at) < size || memcmp(s->at, text, size))
		return false;
	s->at += size;
	return true;
}

/* Returns the next character of a literal, or 0 for one that is escaped. */
static u8 next_unescaped(struct scanner *s)
{
	if (*s->at++ != '\\')
		return s->at[-1];
	if (!skip(s, "\r\n"))
		s->at += s->at < s->end;
	return 0;
}

/* Skips the rest of a string or a regular expression, neither of which goes past its line. */
static void skip_literal(struct scanner *s, u8 quote)
{
	bool is_in_set = false;
	u8 c = 0;

	while (s->at < s->end && c != '\n' && (c != quote || is_in_set)) {
		c = next_unescaped(s);
		is_in_set = quote == '/' && c != ']' && (is_in_set || c == '[');
	}
	s->is_lost |= c != quote;
}

/* Skips a template's text, and returns whether a substitution follows. */
static bool skip_template(struct scanner *s)
{
	while (s->at < s->end) {
		u8 c = next_unescaped(s);

		if (c == '`')
			return false;
		if (c == '$' && skip(s, "{")) {
			open_bracket(s, SUBSTITUTION);
			return true;
		}
	}
	return false;
}

static void skip_past(struct scanner *s, const char *text)
{
	const u8 *found = memmem(s->at, s->end - s->at, text, strlen(text));

	s->at = found ? found + strlen(text) : s->end;
}

static bool skip_blank(struct scanner *s)
{
	if (*s->at <= ' ')
		s->at++;
	else if (*s->at == '/' && skip(s, "//"))
		skip_past(s, "\n");
	else if (*s->at == '/' && skip(s, "/*"))
		skip_past(s, "*/");
	else
		return *s->at >= 0x80 && (skip(s, "\xef\xbb\xbf") || skip(s, "\xc2\xa0"));
	return true;
}

static bool is_in_word(u8 c)
{
	return isalnum(c) || c == '_' || c == '$' || c == '#' || c >= 0x80;
}

/* Takes what the character @c starts, and returns whether an operand comes next. */
static bool take_punctuator(struct scanner *s, u8 c)
{
	static const char *const statements[] = { "if", "for", "while", "with", NULL };

	switch (c) {
	case '(':
		open_bracket(s, is_any(s->last, statements) ? CONDITION : PARENTHESIS);
		return true;
	case '[':
	case '{':
		open_bracket(s, c == '[' ? SQUARE : BRACE);
		return true;
	case ')':
		return close_bracket(s, PARENTHESIS, CONDITION) == CONDITION;
	case ']':
		close_bracket(s, SQUARE, SQUARE);
		return false;
	case '}':
		return close_bracket(s, BRACE, SUBSTITUTION) == BRACE || skip_template(s);
	case '`':
		return skip_template(s);
	case '/':
		if (!s->expects_operand)
			return true;
		/* fallthrough */
	case '"':
	case '\'':
		skip_literal(s, c);
		return false;
	case '+':
	case '-':
		return !skip(s, c == '+' ? "+" : "-") || s->expects_operand;
	case '.':
		return skip(s, "..") || !s->last->is_word;
	default:
		return true;
	}
}

static void take_token(struct scanner *s)
{
	static const char *const operators[] = { "return", "typeof", "case",   "in",	     "of",
						 "void",   "throw",  "delete", "do",	     "else",
						 "yield",  "await",  "new",    "instanceof", NULL };
	struct token token = { s->at, 1, is_in_word(*s->at), is(s->last, ".") };

	s->at++;
	while (token.is_word && s->at < s->end && is_in_word(*s->at))
		s->at++;
	token.size = s->at - token.text;
	if (is(s->last, "class"))
		name_class(s, &token);
	/* A field may be called "class" too. */
	else if (is(&s->last[1], "class") && !is(s->last, "extends") && !is(&token, "extends") &&
		 !is(&token, "{"))
		vec_last(&s->brackets)->next_class = 0;
	/* Only these depend on what kind of word they follow. */
	if (!token.is_word && s->last->is_word && strchr("/+-", *token.text))
		s->expects_operand = is_any(s->last, operators);
	if (!token.is_word)
		s->expects_operand = take_punctuator(s, *token.text);
	token.size = s->at - token.text;
	s->last[2] = s->last[1];
	s->last[1] = s->last[0];
	s->last[0] = token;
}

u64 js_outline_scan(struct js_outline *outline, struct cursor source)
{
	size_t size = cursor_left(&source);
	const u8 *text = cursor_bytes(&source, size);
	struct scanner s = { outline, text, text + size, text, .expects_operand = true };

	vec_push(&s.brackets, (struct bracket){});
	if (skip(&s, "#!"))
		skip_past(&s, "\n");
	while (s.at < s.end && !s.is_lost)
		if (!skip_blank(&s))
			take_token(&s);
	if (s.is_lost || s.brackets.count > 1)
		vec_deinit(&outline->stretches);
	count_up_to(&s, s.end);
	vec_deinit(&s.brackets);
	return s.position;
}

void js_outline_deinit(struct js_outline *outline)
{
	vec_deinit(&outline->lines);
	vec_deinit(&outline->stretches);
	vec_deinit(&outline->names);
}

size_t js_outline_memory(const struct js_outline *outline)
{
	return sizeof(*outline) + outline->lines.capacity * sizeof(u32) + outline->names.capacity +
	       outline->stretches.capacity * sizeof(struct js_stretch);
}

const char *js_class_at(const struct js_outline *outline, u32 position)
{
	const struct js_stretch *stretches = outline->stretches.items;
	size_t count = partition_point(outline->stretches.count, i, stretches[i].start <= position);

	return count && stretches[count - 1].name ?
		       outline->names.items + stretches[count - 1].name - 1 :
		       NULL;
}

size_t js_lines_before(const u32 *lines, size_t count, u32 position)
{
	return partition_point(count, i, lines[i] <= position);
}
