#include "import/scanner.h"

#include "base/memory.h"

#include <math.h>

enum { MAX_DIGITS = 18 };

bool word_among(Word word, const char *const *strings) {
    while (*strings && !word_is(word, *strings))
        strings++;
    return *strings != NULL;
}

ShownWord word_show(Word word) {
    ShownWord shown = {"\""};
    size_t room = sizeof shown.text - sizeof "\"...\"", length = word.length < room ? word.length : room;
    for (size_t i = 0; i < length; i++)
        shown.text[i + 1] = word.start[i] >= ' ' && word.start[i] <= '~' ? word.start[i] : '?';
    const char *ending = length < word.length ? "...\"" : "\"";
    memcpy(shown.text + length + 1, ending, strlen(ending) + 1);
    return shown;
}

Scanner scanner_start(const Text *text) {
    const char *start = text_string(text);
    size_t mark = strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Scanner){.at = start + mark, .end = start + text->length, .line = 1};
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void pass_line_end(Scanner *scanner, const char *at) {
    scanner->at = at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
    scanner->line++;
}

// The line end that a backslash at `at` hides, or NULL.
static inline const char *continuation_at(const Scanner *scanner, const char *at) {
    if (*at != '\\' || !scanner->continuations)
        return NULL;
    for (at++; is_blank(*at);)
        at++;
    return is_line_end(*at) ? at : NULL;
}

static inline bool content_ends_at(const Scanner *scanner, const char *at) {
    return is_line_end(*at) || at == scanner->end || (*at == '#' && scanner->hash_comments);
}

static inline bool word_ends_at(const Scanner *scanner, const char *at) {
    return is_blank(*at) || content_ends_at(scanner, at) || continuation_at(scanner, at);
}

static inline void pass_blanks(Scanner *scanner) {
    for (;;) {
        while (is_blank(*scanner->at))
            scanner->at++;
        const char *line_end = continuation_at(scanner, scanner->at);
        if (!line_end)
            return;
        pass_line_end(scanner, line_end);
    }
}

bool scanner_has_more(Scanner *scanner) {
    pass_blanks(scanner);
    return !content_ends_at(scanner, scanner->at);
}

bool scanner_at_word_end(const Scanner *scanner) {
    return word_ends_at(scanner, scanner->at);
}

Word scanner_word(Scanner *scanner) {
    pass_blanks(scanner);
    const char *start = scanner->at, *at = start;
    while (!word_ends_at(scanner, at))
        at++;
    scanner->at = at;
    return (Word){start, (size_t)(at - start)};
}

Word scanner_phrase(Scanner *scanner, const char *stops) {
    pass_blanks(scanner);
    const char *start = scanner->at, *end = start;
    for (; scanner->at < scanner->end && !is_line_end(*scanner->at); scanner->at++) {
        const char c = *scanner->at;
        if ((c && strchr(stops, c)) || (c == '#' && scanner->hash_comments && end < scanner->at))
            break;
        end = is_blank(c) ? end : scanner->at + 1;
    }
    const bool quoted = end - start >= 2 && *start == '"' && end[-1] == '"';
    return (Word){start + quoted, (size_t)(end - start - 2 * quoted)};
}

bool scanner_next_line(Scanner *scanner) {
    // Word by word, to follow continuations. A comment has none: it may well end with a Windows folder.
    while (scanner_has_more(scanner))
        scanner_word(scanner);
    while (scanner->at < scanner->end && !is_line_end(*scanner->at))
        scanner->at++;
    if (scanner->at == scanner->end)
        return false;
    pass_line_end(scanner, scanner->at);
    return true;
}

bool scanner_find_content(Scanner *scanner) {
    while (!scanner_has_more(scanner))
        if (!scanner_next_line(scanner))
            return false;
    return true;
}

bool scanner_unexpected(Scanner *scanner, const char *expected, Error *error) {
    Word word = scanner_word(scanner);
    if (word.length)
        return error_input(error, "expected %s, but found %s", expected, word_show(word).text);
    if (scanner->at == scanner->end)
        return error_input(error, "expected %s, but the file ends; was it cut short?", expected);
    return error_input(error, "expected %s, but the line ends", expected);
}

// Wraps round if there are too many; callers count them.
static inline const char *add_digits(const char *at, uint64_t *value) {
    uint64_t sum = *value;
    for (; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

static inline const char *pass_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

bool scanner_digits(Scanner *scanner, int64_t *number) {
    uint64_t value = 0;
    const char *first = pass_sign(scanner->at), *at = add_digits(first, &value);
    if (at == first || at - first > MAX_DIGITS)
        return false;
    *number = *scanner->at == '-' ? -(int64_t)value : (int64_t)value;
    scanner->at = at;
    return true;
}

bool scanner_take_non_finite(Scanner *scanner) {
    pass_blanks(scanner);
    const char *at = pass_sign(scanner->at);
    if (is_digit(*at) ? at[1] != '.' || at[2] != '#'
                      : strncasecmp(at, "nan", 3) != 0 && strncasecmp(at, "inf", 3) != 0)
        return false;
    while (at < scanner->end && !is_blank(*at) && !is_line_end(*at))
        at++;
    scanner->at = at;
    return true;
}

bool scanner_integer(Scanner *scanner, int64_t *number, Error *error) {
    pass_blanks(scanner);
    const char *start = scanner->at;
    if (scanner_digits(scanner, number) && word_ends_at(scanner, scanner->at))
        return true;
    scanner->at = start;
    return scanner_unexpected(scanner, "a whole number", error);
}

// Returns the end of the number, or NULL. Most need one exact power of ten, which is far faster than strtod.
static const char *parse_number(const char *start, double *number) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t mantissa = 0, exponent = 0;
    const char *first = pass_sign(start), *point = add_digits(first, &mantissa);
    const char *at = *point == '.' ? add_digits(point + 1, &mantissa) : point;
    ptrdiff_t decimals = at == point ? 0 : at - point - 1, digits = point - first + decimals,
              scale = -decimals;
    if (!digits)
        return NULL;
    bool simple = digits <= MAX_DIGITS;
    if (*at == 'e' || *at == 'E') {
        const char *sign = at + 1, *exponent_start = pass_sign(sign);
        at = add_digits(exponent_start, &exponent);
        if (at == exponent_start)
            return NULL;
        simple &= at - exponent_start <= 3;
        scale += !simple ? 0 : *sign == '-' ? -(ptrdiff_t)exponent : (ptrdiff_t)exponent;
    }
    if (simple && labs(scale) < (long)COUNT_OF(powers)) {
        double whole = (double)(int64_t)mantissa;
        *number = (*start == '-' ? -1 : 1) * (scale < 0 ? whole / powers[-scale] : whole * powers[scale]);
    } else {
        *number = strtod(start, NULL);
    }
    return at;
}

bool scanner_number(Scanner *scanner, double *number, Error *error) {
    pass_blanks(scanner);
    const char *end = parse_number(scanner->at, number);
    if (!end || !word_ends_at(scanner, end) || !isfinite(*number))
        return scanner_unexpected(scanner, "a finite number", error);
    scanner->at = end;
    return true;
}
