// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/python/outline.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/u64map.h"

/* The first two are Python's own limits. */
#define MAX_SCOPES 100
#define MAX_BRACKETS 200
#define MAX_NAME 1024

#define TAB_SIZE 8

struct word {
	const char *start;
	size_t length;
};

/* A logical line, which brackets, strings and backslashes may spread over several lines. */
struct statement {
	u32 first_line;
	size_t indent;
	size_t depth;
	char brackets[MAX_BRACKETS]; /* the open brackets; each becomes 0 at its first "for" */
	u32 nr_anonymous;	     /* lambdas and comprehensions */
	const char *anonymous;	     /* the name of the last of those */
};

struct scanner {
	struct outline *outline;
	struct cursor source;
	u32 line;
	u32 decorated_from; /* the line of the first decorator that awaits a definition, or 0 */
	struct scope {
		size_t indent;
		u32 entry; /* the index of the scope's outline entry, plus one */
	} scopes[MAX_SCOPES];
	size_t nr_scopes;
	struct u64map globals; /* the names declared global, as hash of name plus scope */
};

/* Returns 0 at the end of the source. */
static u8 peek(const struct scanner *scanner)
{
	struct cursor ahead = scanner->source;

	return cursor_u8(&ahead);
}

static u8 next(struct scanner *scanner)
{
	u8 c = cursor_u8(&scanner->source);

	scanner->line += c == '\n';
	return c;
}

/* Consumes @text if it comes next. @text must not contain a line break. */
static bool accept_text(struct scanner *scanner, const char *text)
{
	struct cursor ahead = scanner->source;
	const char *found = cursor_bytes(&ahead, strlen(text));

	if (!found || memcmp(found, text, strlen(text)))
		return false;
	scanner->source = ahead;
	return true;
}

/* Skips the character that follows a backslash. */
static void skip_escaped(struct scanner *scanner)
{
	accept_text(scanner, "\r");
	next(scanner);
}

static void skip_space(struct scanner *scanner)
{
	while (peek(scanner) && strchr(" \t\f\r\\", peek(scanner)))
		if (next(scanner) == '\\')
			skip_escaped(scanner);
}

/* Reads a name, a keyword or a number. The word is empty if something else comes next. */
static struct word read_word(struct scanner *scanner)
{
	struct word word;

	skip_space(scanner);
	word = (struct word){ cursor_bytes(&scanner->source, 0) ?: "", 0 };
	for (u8 c; (c = peek(scanner)) >= 128 || c == '_' || isalnum(c); word.length++)
		next(scanner);
	return word;
}

static bool word_is(struct word word, const char *text)
{
	return word.length == strlen(text) && !memcmp(word.start, text, word.length);
}

static bool is_format_prefix(struct word word)
{
	return word.length <= 2 &&
	       (memchr(word.start, 'f', word.length) || memchr(word.start, 'F', word.length));
}

/*
 * Skips a string whose first quote has been read. Even in a raw string, a backslash keeps a quote
 * from ending the string.
 */
static void skip_string(struct scanner *scanner, struct statement *statement, char quote,
			struct word prefix)
{
	const char two_more[] = { quote, quote, '\0' };
	bool is_long = accept_text(scanner, two_more), has_code = is_format_prefix(prefix);

	while (peek(scanner) && (is_long || peek(scanner) != '\n')) {
		char c;

		if (has_code && (accept_text(scanner, "lambda") || accept_text(scanner, "for "))) {
			statement->nr_anonymous += 2; /* nesting is unknown here, so list none */
			continue;
		}
		c = next(scanner);
		if (c == '\\')
			skip_escaped(scanner);
		else if (c == quote && (!is_long || accept_text(scanner, two_more)))
			return;
	}
}

static void note_anonymous(struct statement *statement, struct word word)
{
	char *bracket = statement->depth ? &statement->brackets[statement->depth - 1] : NULL;

	if (word_is(word, "lambda")) {
		statement->anonymous = "<lambda>";
		statement->nr_anonymous++;
	} else if (word_is(word, "for") && bracket && *bracket) {
		statement->anonymous = *bracket == '(' ? "<genexpr>" :
				       *bracket == '[' ? "<listcomp>" :
							 "<setcomp>";
		statement->nr_anonymous++;
		*bracket = 0;
	}
}

/* Skips the rest of a statement, up to its line break. @word is the word that was read last. */
static void skip_statement(struct scanner *scanner, struct statement *statement, struct word word)
{
	for (;; word = read_word(scanner)) {
		char c = peek(scanner);

		note_anonymous(statement, word);
		if (!c || (c == '\n' && !statement->depth))
			return;
		if (word.length && c != '"' && c != '\'')
			continue;
		next(scanner);
		if (c == '"' || c == '\'')
			skip_string(scanner, statement, c, word);
		else if (strchr("([{", c) && statement->depth < MAX_BRACKETS)
			statement->brackets[statement->depth++] = c;
		else if (strchr(")]}", c) && statement->depth)
			statement->depth--;
		while (c == '#' && peek(scanner) && peek(scanner) != '\n')
			next(scanner);
	}
}

static u32 current_scope(const struct scanner *scanner)
{
	return scanner->nr_scopes ? scanner->scopes[scanner->nr_scopes - 1].entry : 0;
}

/* Returns whether @name is declared global in this scope. With @declare, declares it first. */
static bool is_global(struct scanner *scanner, struct word name, bool declare)
{
	u64 key = hash_bytes(name.start, name.length) + current_scope(scanner);

	if (declare)
		u64map_insert(&scanner->globals, key)->value = true;
	return u64map_get(&scanner->globals, key);
}

static void read_globals(struct scanner *scanner)
{
	do {
		is_global(scanner, read_word(scanner), true);
		skip_space(scanner);
	} while (accept_text(scanner, ","));
}

static void add_entry(struct outline *outline, struct outline_entry entry, struct word name)
{
	entry.name = outline->names.count;
	vec_append(&outline->names, name.start, name.length);
	vec_push(&outline->names, '\0');
	vec_push(&outline->entries, entry);
}

static void read_definition(struct scanner *scanner, const struct statement *statement,
			    bool is_function)
{
	u32 line = scanner->decorated_from ?: statement->first_line;
	struct word name = read_word(scanner);
	struct outline_entry entry = {
		.first_line = line,
		.last_line = line,
		.parent = is_global(scanner, name, false) ? 0 : current_scope(scanner),
		.is_function = is_function,
	};

	if (scanner->nr_scopes == MAX_SCOPES || name.length > MAX_NAME) {
		cursor_fail(&scanner->source, "past a limit");
		return;
	}
	add_entry(scanner->outline, entry, name);
	scanner->scopes[scanner->nr_scopes++] =
		(struct scope){ statement->indent, scanner->outline->entries.count };
}

/*
 * Lists a lambda or comprehension only if it is the only one in its statement. If there are
 * several, one may be nested in another.
 */
static void add_anonymous(struct scanner *scanner, const struct statement *statement)
{
	struct outline_entry entry = { .first_line = statement->first_line,
				       .last_line = scanner->line,
				       .parent = current_scope(scanner) };

	if (statement->nr_anonymous == 1)
		add_entry(scanner->outline, entry,
			  (struct word){ statement->anonymous, strlen(statement->anonymous) });
}

static size_t read_indent(struct scanner *scanner)
{
	size_t indent = 0;

	for (;;) {
		if (accept_text(scanner, " "))
			indent++;
		else if (accept_text(scanner, "\t"))
			indent += TAB_SIZE - indent % TAB_SIZE;
		else if (accept_text(scanner, "\f"))
			indent = 0;
		else
			return indent;
	}
}

static void read_statement(struct scanner *scanner)
{
	struct statement statement = { .first_line = scanner->line,
				       .indent = read_indent(scanner) };
	struct word word = read_word(scanner);
	bool is_blank = !word.length && strchr("#\n", peek(scanner));
	bool is_decorator = !word.length && peek(scanner) == '@', is_definition;

	while (!is_blank && scanner->nr_scopes &&
	       statement.indent <= scanner->scopes[scanner->nr_scopes - 1].indent)
		scanner->nr_scopes--;
	if (word_is(word, "async"))
		word = read_word(scanner);
	is_definition = word_is(word, "def") || word_is(word, "class");
	if (is_definition)
		read_definition(scanner, &statement, word_is(word, "def"));
	else if (word_is(word, "global"))
		read_globals(scanner);

	skip_statement(scanner, &statement, word);
	if (!is_definition && !is_decorator)
		add_anonymous(scanner, &statement);
	if (!is_blank)
		scanner->decorated_from =
			is_decorator ? scanner->decorated_from ?: statement.first_line : 0;
}

void outline_scan(struct outline *outline, struct cursor source)
{
	struct scanner scanner = { .outline = outline, .source = source, .line = 1 };

	accept_text(&scanner, "\xef\xbb\xbf");
	do
		read_statement(&scanner);
	while (next(&scanner));
	u64map_deinit(&scanner.globals);
}

void outline_deinit(struct outline *outline)
{
	vec_deinit(&outline->entries);
	vec_deinit(&outline->names);
}

char *outline_qualify(const struct outline *outline, u32 line, const char *name)
{
	const struct outline_entry *entries = outline->entries.items;
	size_t at = partition_point(outline->entries.count, i, entries[i].last_line < line);
	/* The scanner does not tell a dict's braces from a set's. */
	const char *listed_as = strcmp(name, "<dictcomp>") ? name : "<setcomp>";
	char *qualified;

	if (at == outline->entries.count || entries[at].first_line > line ||
	    strcmp(outline->names.items + entries[at].name, listed_as) != 0)
		return NULL;
	qualified = xstrdup(name);
	while (entries[at].parent) {
		char *inner __free = qualified;

		at = entries[at].parent - 1;
		qualified = xasprintf("%s.%s%s", outline->names.items + entries[at].name,
				      entries[at].is_function ? "<locals>." : "", inner);
	}
	return qualified;
}
