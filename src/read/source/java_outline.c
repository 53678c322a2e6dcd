#include "read/source/java_outline.h"

#include "read/io/slice.h"

enum {
    DEEPEST = 256
};

struct scanner {
    const struct jd_source_file *file;
    const char *at;
    uint32_t line; /* of the last token */
};

static bool is_in_word(char c)
{
    return jd_is_alphanumeric(c) || c == '_' || c == '$' || c & 0x80;
}

static const char *after_blanks_and_comments(const char *at)
{
    for (;;) {
        while (*at && (uint8_t)*at <= ' ')
            at++;
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static const char *after_literal(const char *at)
{
    const char *quote = at;
    size_t size = strncmp(at, "\"\"\"", 3) == 0 ? 3 : 1;
    for (at += size; *at && (size == 3 || *at != '\n'); at += at[0] == '\\' && at[1] ? 2 : 1)
        if (strncmp(at, quote, size) == 0)
            return at + size;
    return at;
}

/* A word, a literal or one character; empty at the end. */
static struct jd_piece next_token(struct scanner *scanner)
{
    const char *start = after_blanks_and_comments(scanner->at), *end = start;
    while (is_in_word(*end))
        end++;
    if (end == start && *start)
        end = *start == '"' || *start == '\'' ? after_literal(start) : start + 1;
    const struct jd_source_file *file = scanner->file;
    while (scanner->line < file->line_count &&
           file->text + file->line_starts[scanner->line] <= start)
        scanner->line++;
    scanner->at = end;
    return (struct jd_piece){start, (size_t)(end - start)};
}

static bool is_word(struct jd_piece token, const char *word)
{
    return token.size == strlen(word) && memcmp(token.at, word, token.size) == 0;
}

/* Scala may spell one package in several clauses. */
static const char *read_package(const struct jd_source_file *file, struct jd_arena *arena)
{
    struct scanner scanner = {file, file->text};
    JD_VEC(char) package = {0};
    bool expects_name = false, is_in_clause = false;
    for (struct jd_piece token; (token = next_token(&scanner)).size && *token.at != '{';) {
        if (*token.at == '`')
            continue;
        if (is_word(token, "import") || (expects_name && is_word(token, "object")))
            break;
        if (expects_name && package.count)
            JD_APPEND(arena, package, '.');
        for (size_t i = 0; expects_name && i < token.size; i++)
            JD_APPEND(arena, package, token.at[i]);
        bool was_name = expects_name;
        expects_name = is_word(token, "package") || (is_in_clause && *token.at == '.');
        is_in_clause = was_name;
    }
    return JD_PUSH(arena, package, '\0') ? package.at : NULL;
}

const struct jd_java_outline *jd_outline_java(const struct jd_source_file *file,
                                              struct jd_arena *arena)
{
    struct jd_java_outline outline = {read_package(file, arena)};
    struct scanner scanner = {file, file->text};
    /* For each bracket that is open, the name that it belongs to. */
    struct jd_java_body open[DEEPEST], word = {0}, called = {0};
    size_t depth = 0;
    for (struct jd_piece token; (token = next_token(&scanner)).size && depth < DEEPEST;) {
        char c = *token.at;
        if (c == '(' || c == '{')
            open[depth++] = c == '(' ? word : called;
        struct jd_java_body closed = {0};
        if ((c == ')' || c == '}') && depth)
            closed = open[--depth];
        closed.last_line = scanner.line;
        if (c == '}' && closed.name.size)
            JD_APPEND(arena, outline.bodies, closed);
        /* Only "throws" and its list, or an array's brackets, stand between ")" and a body. */
        if (!is_in_word(c) && !strchr(".,[]", c))
            called = c == ')' ? closed : (struct jd_java_body){0};
        word = (struct jd_java_body){is_in_word(c) ? token : jd_piece_of(""), scanner.line};
    }
    return arena->failed ? NULL : jd_arena_copy(arena, &outline, sizeof outline);
}
