// The mistakes found in a scene, collected so that one run can show them all. Zero is an empty report.
#pragma once

#include "base/param.h"
#include "base/table.h"
#include "scene/document.h"

enum { REPORT_MAX_MISTAKES = 1000 };

typedef struct Mistake {
    const Json *node; // NULL if the message names its own place
    char *message;
    int next; // on the same node, or -1
    bool printed;
} Mistake;

typedef struct Report {
    ARRAY(Mistake) mistakes;
    Table first_on_node;
    size_t count; // of all that were added, repeats and those past the limit too
    bool overflowed;
    ErrorKind kind;
} Report;

void report_format(Report *report, const Json *node, const char *format, ...) PRINTF_LIKE(3);
// Is false, so that a function can end with `return report_add(...)`.
#define report_add(...) (report_format(__VA_ARGS__), false)
// Printed with the mistakes, but does not count as one.
void report_warn(Report *report, const Json *node, const char *format, ...) PRINTF_LIKE(3);
void report_error(Report *report, const Error *error);
// About the block at `node`.
void report_complaint(Report *report, const Json *node, const Complaint *complaint);

// Appends a line for each mistake, in the document's order: "file:line:column: key.path: message".
// Those that it has printed before are left out.
void report_print(Report *report, const Document *document, Text *text);
void report_free(Report *report);
