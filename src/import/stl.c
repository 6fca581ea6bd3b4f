#include "import/stl.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "import/scanner.h"

enum { HEADER_BYTES = 84, FACET_BYTES = 50 };

// Finds the vertex at a position. Slots hold one more than its index.
typedef struct Welder {
    Polygons *polygons;
    uint32_t *slots;
    size_t slot_count;
} Welder;

static uint32_t *find_slot(const Welder *welder, Float3 p) {
    size_t slot = hash_bytes(&p, sizeof p) & (welder->slot_count - 1);
    while (welder->slots[slot] &&
           !float3_equal(welder->polygons->positions.items[welder->slots[slot] - 1], p))
        slot = (slot + 1) & (welder->slot_count - 1);
    return &welder->slots[slot];
}

static bool add_corner(Welder *welder, const double *numbers, Error *error) {
    Polygons *polygons = welder->polygons;
    Float3 p;
    if (!reading_narrow(numbers[0], &p.x, error) || !reading_narrow(numbers[1], &p.y, error) ||
        !reading_narrow(numbers[2], &p.z, error))
        return false;
    p = (Float3){p.x + 0.0F, p.y + 0.0F, p.z + 0.0F}; // so that -0 hashes as 0
    if (2 * polygons->positions.count >= welder->slot_count) {
        free(welder->slots);
        welder->slot_count = welder->slot_count ? 4 * welder->slot_count : 1024;
        welder->slots = memory_aligned_zeroed(welder->slot_count, sizeof *welder->slots);
        for (size_t i = 0; i < polygons->positions.count; i++)
            *find_slot(welder, polygons->positions.items[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = find_slot(welder, p);
    if (!*slot) {
        ARRAY_PUSH(polygons->positions, p);
        *slot = (uint32_t)polygons->positions.count;
    }
    ARRAY_PUSH(polygons->corners, *slot - 1);
    return true;
}

static bool read_binary_facet(Welder *welder, const char *facet, Error *error) {
    for (int corner = 1; corner <= 3; corner++) {
        double numbers[3];
        for (int axis = 0; axis < 3; axis++)
            numbers[axis] = bytes_as_float(bytes_little_32(facet + 4 * (3 * corner + axis)));
        if (!add_corner(welder, numbers, error))
            return false;
    }
    return polygons_add_face(welder->polygons, 3, error);
}

static bool read_binary(Welder *welder, const Text *content, const char *name, Error *error) {
    if (content->length < HEADER_BYTES)
        return error_input(error, "%s: the file ends within its header; was it cut short?", name);
    const size_t count = bytes_little_32(content->bytes + HEADER_BYTES - 4),
                 room = (content->length - HEADER_BYTES) / FACET_BYTES;
    if (count != room)
        return error_input(error,
                           "%s: the count at byte %d is %zu triangles, but the file holds %zu; was it cut "
                           "short, or is it not STL?",
                           name, HEADER_BYTES - 4, count, room);
    for (size_t i = 0; i < count; i++) {
        if (!read_binary_facet(welder, content->bytes + HEADER_BYTES + i * FACET_BYTES, error)) {
            error_prefix(error, "%s: triangle %zu of %zu: ", name, i + 1, count);
            return false;
        }
    }
    return true;
}

static bool read_vertex(Welder *welder, Scanner *scanner, Error *error) {
    double numbers[3];
    for (int axis = 0; axis < 3; axis++)
        if (!scanner_number(scanner, &numbers[axis], error))
            return false;
    return add_corner(welder, numbers, error);
}

// Each statement has one place where it may stand, which is how deep it is in solid, facet and loop.
static bool read_text(Welder *welder, Scanner *scanner, Error *error) {
    static const struct {
        const char *word;
        int depth, change;
    } STATEMENTS[] = {{"vertex", 3, 0},    {"facet", 1, 1}, {"outer", 2, 1},    {"endloop", 3, -1},
                      {"endfacet", 2, -1}, {"solid", 0, 1}, {"endsolid", 1, -1}};
    static const char *const EXPECTED[] = {"\"solid\"", "\"facet\" or \"endsolid\"",
                                           "\"outer loop\" or \"endfacet\"", "\"vertex\" or \"endloop\""};
    int depth = 0;
    size_t corners = 0;
    while (scanner_find_content(scanner)) {
        Scanner before = *scanner;
        const Word word = scanner_word(scanner);
        size_t i = 0;
        while (i < COUNT_OF(STATEMENTS) &&
               !(STATEMENTS[i].depth == depth && word_is_like(word, STATEMENTS[i].word)))
            i++;
        if (i == COUNT_OF(STATEMENTS))
            return scanner_unexpected(&before, EXPECTED[depth], error);
        if (depth == 3 && !(i == 0 ? read_vertex(welder, scanner, error)
                                   : polygons_add_face(welder->polygons, corners, error)))
            return false;
        corners = i == 0 ? corners + 1 : 0;
        depth += STATEMENTS[i].change;
        // The whole file may be on one line, but a solid's name takes up the rest of its own.
        if (word_is_like(word, "solid") || word_is_like(word, "endsolid"))
            scanner_next_line(scanner);
        for (int k = STATEMENTS[i].change > 0 && depth > 1 ? (depth == 2 ? 4 : 1) : 0; k > 0; k--)
            scanner_word(scanner);
    }
    return depth == 0 || scanner_unexpected(scanner, EXPECTED[depth], error);
}

// Binary files may start with "solid" too, but their count has a zero byte, or else matches their length.
static bool is_text(const Text *content) {
    Scanner scanner = scanner_start(content);
    if (!scanner_find_content(&scanner) || strncasecmp(scanner.at, "solid", 5) != 0)
        return false;
    if (content->length < HEADER_BYTES)
        return true;
    const size_t count = bytes_little_32(content->bytes + HEADER_BYTES - 4);
    return count >> 24 && count * FACET_BYTES + HEADER_BYTES != content->length;
}

bool stl_parse(const Text *content, const char *name, Polygons *polygons, Dressing *dressing, Error *error) {
    (void)dressing;
    Welder welder = {polygons};
    Scanner scanner = scanner_start(content);
    const bool text = is_text(content);
    const bool done = text ? read_text(&welder, &scanner, error) : read_binary(&welder, content, name, error);
    if (text && !done)
        error_prefix(error, "%s:%zu: ", name, scanner.line);
    free(welder.slots);
    return done;
}
