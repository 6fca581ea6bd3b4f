#include "scene/syntax.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NUMBER = 60 }; // cJSON cuts off longer ones

typedef struct Scanner {
    char *start, *at, *end; // a zero byte follows the end
    Syntax *syntax;
} Scanner;

#define FAIL(scanner, place, ...)                                                                            \
    ((scanner)->syntax->error_offset = (size_t)((place) - (scanner)->start),                                 \
     error_input(&(scanner)->syntax->error, __VA_ARGS__))

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void blank(Scanner *scanner, size_t length) {
    memset(scanner->at, ' ', length);
    scanner->at += length;
}

static bool skip_space(Scanner *scanner) {
    for (;;) {
        scanner->at += strspn(scanner->at, " \t\r\n\f");
        const char *at = scanner->at;
        if (starts_with(at, "//")) {
            blank(scanner, strcspn(at, "\r\n"));
        } else if (starts_with(at, "/*")) {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                return FAIL(scanner, at, "this comment never ends; close it with */");
            blank(scanner, (size_t)(close + 2 - at));
        } else if (starts_with(at, "\xc2\xa0")) { // a no-break space, as pasted from a web page
            blank(scanner, 2);
        } else if (starts_with(at, "\xe2\x80\x8b") || starts_with(at, "\xef\xbb\xbf")) { // zero-width ones
            blank(scanner, 3);
        } else {
            return true;
        }
    }
}

// Explains the usual slips, or else says what was expected.
static bool fail_unexpected(Scanner *scanner, const char *expected) {
    const char *at = scanner->at;
    if (at == scanner->end)
        return FAIL(scanner, at, "the text ends where %s should be", expected);
    static const struct {
        const char *starts[5], *advice;
    } SLIPS[] = {
        {{"'", "\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x98"}, "strings take straight double quotes: \""},
        {{"#"}, "comments start with //, and a colour such as \"#ff8800\" needs quotes"},
        {{"<<<<<<<", "=======", ">>>>>>>"},
         "a merge left this conflict marker; keep one side and remove the markers"},
        {{"```"}, "this is Markdown's code fence; remove both of its lines"},
        {{"\xe2\x88\x92", "\xe2\x80\x93"}, "this is a typeset minus sign or dash; retype it as -"},
        {{"("}, "lists take square brackets, as in [1, 2, 3]"},
    };
    for (size_t i = 0; i < COUNT_OF(SLIPS); i++)
        for (const char *const *start = SLIPS[i].starts; *start; start++)
            if (starts_with(at, *start))
                return FAIL(scanner, at, "%s", SLIPS[i].advice);
    const unsigned char lead = (unsigned char)*at;
    if (lead >= 0xc3)
        return FAIL(scanner, at, "expected %s, but found %.*s; retype this place", expected,
                    2 + (lead >= 0xe0) + (lead >= 0xf0), at);
    if (!isprint(lead))
        return FAIL(scanner, at, "expected %s, but found the byte 0x%02x; retype this place", expected, lead);
    return FAIL(scanner, at, "expected %s, but found %c", expected, *at);
}

// The code unit of an escape such as \u00e9, or -1.
static long escaped_unit(const char *at) {
    char digits[5] = "";
    if (!starts_with(at, "\\u") || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(memcpy(digits, at + 2, 4), NULL, 16);
}

static bool scan_escape(Scanner *scanner) {
    const char *at = scanner->at;
    long unit = escaped_unit(at);
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        scanner->at += 2;
    else if (unit < 0)
        return FAIL(scanner, at, "a backslash starts an escape; in a path, write / or \\\\");
    else if (unit >> 10 == 0x36 && escaped_unit(at + 6) >> 10 == 0x37)
        scanner->at += 12;
    else if (unit == 0 || unit >> 11 == 0x1b)
        return FAIL(scanner, at, "%.6s is not a character; remove it", at);
    else
        scanner->at += 6;
    return true;
}

static bool scan_string(Scanner *scanner) {
    const char *open = scanner->at++;
    while (*scanner->at != '"') {
        if (!*scanner->at || *scanner->at == '\n' || *scanner->at == '\r')
            return FAIL(scanner, open, "this string does not end on its line; add the closing quote");
        if (*scanner->at != '\\')
            scanner->at++;
        else if (!scan_escape(scanner))
            return false;
    }
    scanner->at++;
    return true;
}

static bool skip_digits(char **at) {
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static bool scan_number(Scanner *scanner) {
    const char *first = scanner->at;
    char *at = scanner->at + (*first == '-');
    bool sound = skip_digits(&at);
    if (*at == '.') {
        at++;
        sound &= skip_digits(&at);
    }
    if (*at == 'e' || *at == 'E') {
        at += 1 + (at[1] == '+' || at[1] == '-');
        sound &= skip_digits(&at);
    }
    if (!sound || isalpha((unsigned char)*at) || *at == '.')
        return FAIL(scanner, first, "write a number like 2, -0.5 or 1e-3, with no unit");
    if (at - first > LONGEST_NUMBER)
        return FAIL(scanner, first, "this number has more than %d characters; shorten it", LONGEST_NUMBER);
    scanner->at = at;
    return true;
}

static int word_length(const char *at) {
    int length = 0;
    while (length < 64 && (isalnum((unsigned char)at[length]) || at[length] == '_'))
        length++;
    return length;
}

static bool is_one_of(const char *at, int length, int (*compare)(const char *, const char *, size_t),
                      const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == (size_t)length && compare(at, *words, (size_t)length) == 0)
            return true;
    return false;
}

static bool scan_word(Scanner *scanner) {
    static const char *const LITERALS[] = {"true", "false", "null", NULL};
    static const char *const NOT_FINITE[] = {"nan", "inf", "infinity", NULL};
    const char *at = scanner->at;
    const int length = word_length(at);
    scanner->at += length;
    if (is_one_of(at, length, strncmp, LITERALS))
        return true;
    if (is_one_of(at, length, strncasecmp, LITERALS))
        return FAIL(scanner, at, "write %.*s in lower case", length, at);
    if (is_one_of(at, length, strncasecmp, NOT_FINITE))
        return FAIL(scanner, at, "%.*s is not a finite number; replace it with one", length, at);
    return FAIL(scanner, at, "a word needs double quotes: \"%.*s\"", length, at);
}

static bool scan_key(Scanner *scanner) {
    const char *at = scanner->at;
    if (isdigit((unsigned char)*at) && at[-1] == ',' && isdigit((unsigned char)at[-2]))
        return FAIL(scanner, at - 1, "numbers take a decimal point, as in 1.5, and no commas");
    if (*at == '{')
        return FAIL(scanner, at,
                    "expected a key in double quotes, but found {; a } may be missing before it");
    if (word_length(at))
        return FAIL(scanner, at, "a key needs double quotes: \"%.*s\"", word_length(at), at);
    if (*at != '"')
        return fail_unexpected(scanner, "a key in double quotes");
    if (!scan_string(scanner) || !skip_space(scanner))
        return false;
    if (*scanner->at != ':')
        return fail_unexpected(scanner, "a colon after the key");
    scanner->at++;
    return skip_space(scanner);
}

static bool scan_value(Scanner *scanner, const char *start, int depth);

static bool scan_container(Scanner *scanner, int depth) {
    const char *open = scanner->at++;
    const char close = *open == '{' ? '}' : ']';
    if (depth >= SYNTAX_MAX_DEPTH)
        return FAIL(scanner, open, "brackets nest more than %d deep here; flatten the scene",
                    SYNTAX_MAX_DEPTH);
    for (char *comma = NULL; skip_space(scanner);) {
        const char *start = scanner->at;
        if (start == scanner->end)
            return FAIL(scanner, open, "this %c is never closed; add a %c, or check that the file is whole",
                        *open, close);
        if (*start == close) {
            if (comma)
                *comma = ' ';
            scanner->at++;
            return true;
        }
        if ((close == '}' && !scan_key(scanner)) || !scan_value(scanner, start, depth + 1))
            return false;
        const char *after = scanner->at;
        if (!skip_space(scanner))
            return false;
        comma = *scanner->at == ',' ? scanner->at++ : NULL;
        if (comma || *scanner->at == close || scanner->at == scanner->end)
            continue;
        if (isalnum((unsigned char)*scanner->at) || (*scanner->at && strchr("\"{[-", *scanner->at)))
            return FAIL(scanner, after, "a comma is missing here");
        return fail_unexpected(scanner, close == '}' ? "a comma or }" : "a comma or ]");
    }
    return false;
}

static bool scan_value(Scanner *scanner, const char *start, int depth) {
    ARRAY_PUSH(scanner->syntax->starts, (uint32_t)(start - scanner->start));
    const unsigned char first = (unsigned char)*scanner->at;
    if (first == '{' || first == '[')
        return scan_container(scanner, depth);
    if (first == '"')
        return scan_string(scanner);
    if (isdigit(first) || first == '-' || first == '+' || first == '.')
        return scan_number(scanner);
    return isalpha(first) ? scan_word(scanner) : fail_unexpected(scanner, "a value");
}

bool syntax_check(Text *text, Syntax *syntax) {
    text_add(text, "");
    Scanner scanner = {text->bytes, text->bytes, text->bytes + text->length, syntax};
    const char *zero = memchr(text->bytes, 0, text->length);
    if (zero)
        return FAIL(&scanner, zero,
                    "this is a zero byte, so the file is damaged or not text; a scene is JSON in UTF-8");
    if (!skip_space(&scanner))
        return false;
    if (scanner.at == scanner.end)
        return FAIL(&scanner, scanner.start,
                    "there is nothing here; the smallest scene is {\"objects\": [{\"type\": \"sphere\"}]}");
    if (!scan_value(&scanner, scanner.at, 0) || !skip_space(&scanner))
        return false;
    return scanner.at == scanner.end ||
           FAIL(&scanner, scanner.at,
                "text follows the last closing bracket; remove it, or the bracket that closes too early");
}
