// A growable string, and help with words that people mistype.
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>

// Zero is empty. It may hold any bytes, and is always followed by a zero byte.
typedef struct Text {
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
// With the fewest digits that read back as the same number; "null" if it is not finite.
void text_add_number(Text *text, double number);
// In quotes, escaped as JSON.
void text_add_quoted(Text *text, const char *string);
// With control characters written as escapes, so that a message keeps to one line.
void text_add_printable(Text *text, const char *string);
void text_add_utf8(Text *text, unsigned code_point);
const char *text_string(const Text *text) __attribute__((returns_nonnull));
void text_clear(Text *text);
void text_free(Text *text);

// The length of the UTF-8 character that a string starts with, or 0 if it is malformed. `code_point` may be
// NULL.
size_t text_read_utf8(const char *string, unsigned *code_point);

// A list that ends with NULL.
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
bool text_is_among(const char *string, const char *const *list);

// Finds what a mistyped word was meant to be. Set `typed`, then offer each candidate.
typedef struct Guess {
    const char *typed;
    const char *best; // NULL while no candidate is near
    int distance;
} Guess;

void guess_offer(Guess *guess, const char *candidate);
// Settles on the candidate if what was typed is another word for it, as "cube" is for "box".
void guess_offer_synonym(Guess *guess, const char *candidate, const char *synonym);
