#include "shot/inspect_text.h"

void inspect_add_number(Text *text, const char *lead, double number) {
    text_add(text, lead);
    text_add_number(text, number);
}

void inspect_add_numbers(Text *text, const char *lead, const double *numbers, size_t count) {
    text_printf(text, "%s[", lead);
    for (size_t i = 0; i < count; i++)
        inspect_add_number(text, i ? ", " : "", numbers[i]);
    text_add(text, "]");
}

void inspect_add_vector(Text *text, const char *lead, Vec3 vector) {
    inspect_add_numbers(text, lead, (const double[]){vector.x, vector.y, vector.z}, 3);
}

void inspect_add_vectors(Text *text, const char *lead, const Vec3 *vectors, size_t count) {
    text_printf(text, "%s[", lead);
    for (size_t i = 0; i < count; i++)
        inspect_add_vector(text, i ? ", " : "", vectors[i]);
    text_add(text, "]");
}

void inspect_add_bounds(Text *text, Bounds bounds) {
    if (bounds_is_empty(bounds))
        text_add(text, ", \"bounds\": null");
    else
        inspect_add_vectors(text, ", \"bounds\": ", (const Vec3[]){bounds.min, bounds.max}, 2);
}
