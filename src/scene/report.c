#include "scene/report.h"

#include <string.h>

static int first_on(const Report *report, const Json *node) {
    uintptr_t key = (uintptr_t)node;
    return table_get(&report->first_on_node, &key, sizeof key);
}

// Takes over the message.
static void add(Report *report, const Json *node, char *message) {
    int last = -1;
    for (int i = first_on(report, node); i >= 0; i = report->mistakes.items[i].next) {
        if (strcmp(report->mistakes.items[i].message, message) == 0) { // as from each instance of a prototype
            free(message);
            return;
        }
        last = i;
    }
    uintptr_t key = (uintptr_t)node;
    *(last < 0 ? table_slot(&report->first_on_node, &key, sizeof key) : &report->mistakes.items[last].next) =
        (int)report->mistakes.count;
    ARRAY_PUSH(report->mistakes, (Mistake){node, message, -1, false});
}

void report_format(Report *report, const Json *node, const char *format, ...) {
    report->count++;
    report->kind = ERROR_INPUT;
    if (report->mistakes.count == REPORT_MAX_MISTAKES) {
        report->overflowed = true;
        return;
    }
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    text_add(&message, "");
    add(report, node, message.bytes);
}

void report_warn(Report *report, const Json *node, const char *format, ...) {
    if (report->mistakes.count >= REPORT_MAX_MISTAKES / 10)
        return;
    Text message = {0};
    text_add(&message, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    add(report, node, message.bytes);
}

void report_error(Report *report, const Error *error) {
    report_format(report, NULL, "%s", error->message);
    report->kind = error->kind;
}

void report_complaint(Report *report, const Json *node, const Complaint *complaint) {
    report_format(report, json_follow(node, complaint->key), "%s", complaint->error.message);
}

typedef struct Printer {
    Report *report;
    const Document *document;
    Text *text;
    Text path;
    const char *name; // of the innermost block around that has one
    PlaceCursor cursor;
} Printer;

static void print(Printer *printer, Mistake *mistake) {
    if (mistake->printed)
        return;
    if (mistake->node) {
        document_add_place(printer->document, mistake->node, &printer->cursor, printer->text);
        text_add(printer->text, ": ");
    }
    text_add_printable(printer->text, text_string(&printer->path));
    text_add(printer->text, printer->path.length ? ": " : "");
    text_add_printable(printer->text, mistake->message);
    if (printer->name && !strstr(mistake->message, "in \"")) {
        Text note = {0};
        text_printf(&note, " (in \"%.200s\")", printer->name);
        text_add_printable(printer->text, note.bytes);
        text_free(&note);
    }
    text_add(printer->text, "\n");
    mistake->printed = true;
}

static void print_below(Printer *printer, const Json *node) {
    const char *outer = printer->name, *own = cJSON_GetStringValue(json_member(node, "name"));
    printer->name = own ? own : outer;
    for (int i = first_on(printer->report, node); i >= 0; i = printer->report->mistakes.items[i].next)
        print(printer, &printer->report->mistakes.items[i]);
    const size_t length = printer->path.length;
    size_t index = 0;
    const Source *file = NULL;
    JSON_FOR_EACH (child, node) {
        // A list that was joined from several files counts from 0 in each.
        const Source *source = document_source(printer->document, child);
        index = source->is_file && file && source != file ? 0 : index;
        file = source->is_file ? source : file;
        if (cJSON_IsObject(node))
            text_printf(&printer->path, "%s%.200s", length ? "." : "", child->string);
        else
            text_printf(&printer->path, "[%zu]", index++);
        print_below(printer, child);
        printer->path.length = length;
        text_add(&printer->path, "");
    }
    printer->name = outer;
}

void report_print(Report *report, const Document *document, Text *text) {
    Printer printer = {report, document, text};
    if (document->root && report->mistakes.count)
        print_below(&printer, document->root);
    for (size_t i = 0; i < report->mistakes.count; i++)
        print(&printer, &report->mistakes.items[i]);
    if (report->overflowed)
        text_printf(text, "there are more mistakes than these %d\n", REPORT_MAX_MISTAKES);
    text_free(&printer.path);
}

void report_free(Report *report) {
    for (size_t i = 0; i < report->mistakes.count; i++)
        free(report->mistakes.items[i].message);
    free(report->mistakes.items);
    table_free(&report->first_on_node);
    *report = (Report){0};
}
