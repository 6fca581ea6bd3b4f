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

static void add_escaped(Text *text, const char *string, const char *also_escaped) {
    for (const char *c = string; *c; c++) {
        if (strchr(also_escaped, *c))
            text_printf(text, "\\%c", *c);
        else if ((unsigned char)*c < ' ')
            text_printf(text, "\\u%04x", *c);
        else
            text_append(text, c, 1);
    }
}

void text_add_quoted(Text *text, const char *string) {
    text_add(text, "\"");
    add_escaped(text, string, "\"\\");
    text_add(text, "\"");
}

void text_add_printable(Text *text, const char *string) {
    add_escaped(text, string, "");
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

size_t text_read_utf8(const char *string, unsigned *code_point) {
    static const unsigned SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000}; // by length; less is an overlong form
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] >= 0x80 && (bytes[0] < 0xc0 || bytes[0] > 0xf4))
        return 0;
    const size_t length = 1 + (size_t)(bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    unsigned value = length == 1 ? bytes[0] : bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = value >> 11 == 0x1b;
    if (value < SMALLEST[length] || value > 0x10ffff || surrogate)
        return 0;
    if (code_point)
        *code_point = value;
    return length;
}

bool text_is_among(const char *string, const char *const *list) {
    while (*list && strcmp(string, *list) != 0)
        list++;
    return *list != NULL;
}

enum { LONGEST_WORD = 64 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int least(int a, int b) {
    return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring letter case.
// Gives up with some larger number once the distance must pass `allowed`.
static int edit_distance(const char *a, int a_length, const char *b, int b_length, int allowed) {
    if (abs(a_length - b_length) > allowed)
        return allowed + 1;
    int rows[3][LONGEST_WORD + 1] = {0};
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3], nearest = row[0] = i;
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 1; j <= b_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
            nearest = least(nearest, row[j]);
        }
        if (nearest > allowed)
            return nearest;
    }
    return rows[a_length % 3][b_length];
}

// Whether a word of `whole` starts with `part`, as one of "max_bounces" does with "bounce".
static bool has_part(const char *whole, int length, const char *part, int part_length) {
    for (int i = 0; part_length >= 3 && i + part_length <= length; i++)
        if ((i == 0 || !isalpha((unsigned char)whole[i - 1])) &&
            strncasecmp(whole + i, part, (size_t)part_length) == 0)
            return true;
    return false;
}

void guess_offer(Guess *guess, const char *candidate) {
    const int typed_length = (int)strnlen(guess->typed, LONGEST_WORD);
    const int length = (int)strnlen(candidate, LONGEST_WORD);
    const int allowed =
        guess->best ? guess->distance - 1 : least((typed_length + 3) / 4 + (typed_length > 5), 3);
    int distance = edit_distance(guess->typed, typed_length, candidate, length, allowed);
    if (distance > allowed && !guess->best &&
        (has_part(candidate, length, guess->typed, typed_length) ||
         has_part(guess->typed, typed_length, candidate, length)))
        distance = allowed; // the weakest of matches
    if (distance <= allowed) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

void guess_offer_synonym(Guess *guess, const char *candidate, const char *synonym) {
    if (strcasecmp(guess->typed, synonym) == 0)
        *guess = (Guess){guess->typed, candidate, 0};
}
