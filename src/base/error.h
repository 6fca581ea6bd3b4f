// A failure on its way up to the command line. Functions that can fail return false or NULL and fill one in.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// The values are the program's exit statuses.
typedef enum {
    ERROR_NONE = 0,
    ERROR_RUNNING = 1, // the machine let us down: a full disk, say
    ERROR_INPUT = 2,   // a mistake in the command, the scene or a file that it names
} ErrorKind;

typedef struct Error {
    ErrorKind kind;
    char message[1024]; // what is wrong and how to mend it; no capital, full stop or newline
} Error;

void error_format(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

// These are false, so that a function can end with `return error_input(...)`.
#define error_input(error, ...) (error_format(error, ERROR_INPUT, __VA_ARGS__), false)
#define error_running(error, ...) (error_format(error, ERROR_RUNNING, __VA_ARGS__), false)

// Puts context in front of the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
