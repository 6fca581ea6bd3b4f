// Reads words and numbers from text, line by line. Lines end with LF, CRLF or CR.
#pragma once

#include "base/text.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

// Borrows the text, and relies on the zero byte that follows it.
typedef struct Scanner {
    const char *at, *end;
    size_t line;        // from 1
    bool hash_comments; // # starts a comment
    bool continuations; // a backslash at the end of a line joins the next one to it
} Scanner;

typedef struct Word {
    const char *start;
    size_t length;
} Word;

// A word made fit for a message: in quotes, printable and short.
typedef struct ShownWord {
    char text[48];
} ShownWord;

static inline bool word_is(Word word, const char *string) {
    return word.length == strlen(string) && memcmp(word.start, string, word.length) == 0;
}

// In any letter case.
static inline bool word_is_like(Word word, const char *string) {
    return word.length == strlen(string) && strncasecmp(word.start, string, word.length) == 0;
}

bool word_among(Word word, const char *const *strings); // the list ends with NULL
ShownWord word_show(Word word);

// Starts after any UTF-8 byte-order mark.
Scanner scanner_start(const Text *text);
// Passes blanks, and says whether anything more is on the line.
bool scanner_has_more(Scanner *scanner);
// Passes the rest of the line and its end. Is false if the text had no line end left.
bool scanner_next_line(Scanner *scanner);
// Passes empty lines. Is false at the end of the text.
bool scanner_find_content(Scanner *scanner);
bool scanner_at_word_end(const Scanner *scanner);
// Empty at the end of the line.
Word scanner_word(Scanner *scanner);
// The rest of the line, or up to one of the `stops`, without the blanks or quotes round it. A # counts as a
// comment only after a blank, since names may have one.
Word scanner_phrase(Scanner *scanner, const char *stops);
// Passes the next word if it is how some program prints a NaN or an infinity.
bool scanner_take_non_finite(Scanner *scanner);

// The messages of the rest leave the file and the line to the caller.

// A whole word that is a finite decimal number. It is within two units in the last place of a double.
bool scanner_number(Scanner *scanner, double *number, Error *error);
// A sign and up to 18 digits, right at the cursor. Whatever follows is left there. Failure moves nothing.
bool scanner_digits(Scanner *scanner, int64_t *number);
// A whole word that is an integer.
bool scanner_integer(Scanner *scanner, int64_t *number, Error *error);
// Says that the next word is not what was `expected`. Is false.
bool scanner_unexpected(Scanner *scanner, const char *expected, Error *error);
