#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static char *make_room(Text *text, size_t length) {
    text->bytes = memory_reserve(text->bytes, &text->capacity, text->length + length + 1, 1);
    return text->bytes + text->length;
}

void text_append(Text *text, const void *bytes, size_t length) {
    char *end = make_room(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        return;
    vsnprintf(make_room(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_add_number(Text *text, double number) {
    char digits[32] = "null";
    for (int precision = 15; isfinite(number) && precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number + 0.0); // adding 0 turns -0 into 0
        if (strtod(digits, NULL) == number)
            break;
    }
    text_add(text, digits);
}

void text_add_quoted(Text *text, const char *string) {
    text_add(text, "\"");
    for (const char *c = string; *c; c++) {
        if (*c == '"' || *c == '\\')
            text_printf(text, "\\%c", *c);
        else if ((unsigned char)*c < ' ')
            text_printf(text, "\\u%04x", *c);
        else
            text_append(text, c, 1);
    }
    text_add(text, "\"");
}

void text_add_utf8(Text *text, unsigned code_point) {
    static const unsigned char LEAD[] = {0, 0xc0, 0xe0, 0xf0};
    size_t trailing = (size_t)(code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    unsigned char bytes[4] = {(unsigned char)(LEAD[trailing] | code_point >> (6 * trailing))};
    for (size_t i = 1; i <= trailing; i++)
        bytes[i] = (unsigned char)(0x80 | (code_point >> (6 * (trailing - i)) & 0x3f));
    text_append(text, bytes, trailing + 1);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

void text_clear(Text *text) {
    text->length = 0;
    text_append(text, "", 0);
}

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

enum { LONGEST_WORD = 64 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int least(int a, int b) {
    return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring letter case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = least(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void guess_offer(Guess *guess, const char *candidate) {
    int typed_length = (int)strnlen(guess->typed, LONGEST_WORD);
    int length = (int)strnlen(candidate, LONGEST_WORD);
    int allowed = (typed_length + 3) / 4 + (typed_length > 5);
    int distance = edit_distance(guess->typed, typed_length, candidate, length);
    // A part of a name, such as "bounces" for "max_bounces", is a weak match.
    if (distance > allowed && least(typed_length, length) >= 3 &&
        (strcasestr(candidate, guess->typed) || strcasestr(guess->typed, candidate)))
        distance = allowed;
    if (distance <= allowed && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
