#include "import/obj.h"

#include "geom/triangulate.h"
#include "import/scanner.h"

#include <inttypes.h>

typedef enum { POSITION, UV, NORMAL } Attribute;
enum { ATTRIBUTE_COUNT = NORMAL + 1 };

static const char *const KEYWORDS[ATTRIBUTE_COUNT] = {"v", "vt", "vn"};

// Statements that add no surface. The last few are common extensions.
static const char *const PASSED_OVER[] = {
    "g",        "o",        "s",          "p",         "mg",    "lod",   "bevel", "usemap", "maplib",
    "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech", "stech", "vp",    "cstype", "deg",
    "bmat",     "step",     "curv",       "curv2",     "parm",  "trim",  "hole",  "scrv",   "sp",
    "end",      "con",      "vc",         "vw",        "t",     NULL};

typedef struct ObjReader {
    Scanner scanner;
    Polygons *polygons;
    Dressing *dressing;
    // Faces may come before their vertices, so the highest indices are checked at the end.
    struct {
        size_t defined, highest, highest_line;
    } attributes[ATTRIBUTE_COUNT];
} ObjReader;

// Returns how many it read, or 0 for an error. Programs write NaN for the normals and UVs of degenerate
// faces.
static int read_numbers(Scanner *scanner, float *numbers, int least, int most, bool nan_is_zero,
                        Error *error) {
    int count = 0;
    for (; count < least || scanner_has_more(scanner); count++) {
        double number;
        if (count == most)
            return scanner_unexpected(scanner, "the end of the line", error);
        if (nan_is_zero && scanner_take_non_finite(scanner))
            numbers[count] = 0;
        else if (!scanner_number(scanner, &number, error) || !reading_narrow(number, &numbers[count], error))
            return 0;
    }
    return count;
}

// A fourth number is a weight for curves, and a seventh is opacity.
static bool read_position(Scanner *scanner, Polygons *polygons, Error *error) {
    float numbers[7];
    int count = read_numbers(scanner, numbers, 3, 7, false, error);
    if (!count)
        return false;
    if (count == 5)
        return error_input(error, "the vertex has 5 numbers; write x y z, or x y z r g b");
    if (count >= 6) {
        // Vertices with no colour are white on any scale, which is not known until the end.
        while (polygons->colors.count < polygons->positions.count)
            ARRAY_PUSH(polygons->colors, (Float3){INFINITY, INFINITY, INFINITY});
        ARRAY_PUSH(polygons->colors, (Float3){numbers[3], numbers[4], numbers[5]});
    }
    ARRAY_PUSH(polygons->positions, (Float3){numbers[0], numbers[1], numbers[2]});
    return true;
}

static bool read_attribute(ObjReader *reader, Attribute attribute, Error *error) {
    if (++reader->attributes[attribute].defined > MESH_MAX_VERTICES)
        return error_input(error, "more than the limit of %d \"%s\" lines; simplify or split the mesh",
                           MESH_MAX_VERTICES, KEYWORDS[attribute]);
    if (attribute == POSITION)
        return read_position(&reader->scanner, reader->polygons, error);
    float numbers[3] = {0};
    if (!read_numbers(&reader->scanner, numbers, attribute == UV ? 1 : 3, 3, true, error))
        return false;
    if (attribute == UV)
        ARRAY_PUSH(reader->polygons->uvs, (Float2){numbers[0], numbers[1]});
    else
        ARRAY_PUSH(reader->polygons->normals, (Float3){numbers[0], numbers[1], numbers[2]});
    return true;
}

static bool resolve_index(ObjReader *reader, Attribute attribute, int64_t written, uint32_t *index,
                          Error *error) {
    size_t defined = reader->attributes[attribute].defined;
    if (written == 0)
        return error_input(error, "a \"%s\" index is 0; count from 1", KEYWORDS[attribute]);
    if (written < -(int64_t)defined)
        return error_input(error, "index %" PRId64 " is out of range; %zu \"%s\" lines come before it",
                           written, defined, KEYWORDS[attribute]);
    size_t from_one = (size_t)(written < 0 ? (int64_t)defined + 1 + written : written);
    if (from_one > reader->attributes[attribute].highest) {
        reader->attributes[attribute].highest = from_one;
        reader->attributes[attribute].highest_line = reader->scanner.line;
    }
    *index = (uint32_t)(from_one - 1);
    return true;
}

// An index list stays empty until some corner uses it.
static void pad_indices(Indices *indices, size_t count) {
    while (indices->count < count)
        ARRAY_PUSH(*indices, POLYGONS_ABSENT);
}

static bool read_corner(ObjReader *reader, Error *error) {
    Scanner *scanner = &reader->scanner;
    Polygons *polygons = reader->polygons;
    Indices *lists[ATTRIBUTE_COUNT] = {&polygons->corners, &polygons->uv_indices, &polygons->normal_indices};
    const char *start = scanner->at;
    size_t corner = polygons->corners.count;
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        int64_t written;
        uint32_t index;
        if (scanner_digits(scanner, &written)) {
            if (!resolve_index(reader, attribute, written, &index, error))
                return false;
            pad_indices(lists[attribute], corner);
            ARRAY_PUSH(*lists[attribute], index);
        }
        if (attribute == NORMAL || *scanner->at != '/')
            break;
        scanner->at++;
    }
    if (polygons->corners.count > corner && scanner_at_word_end(scanner))
        return true;
    scanner->at = start;
    return scanner_unexpected(scanner, "a corner such as 1, 1/2, 1//3 or 1/2/3", error);
}

static bool read_face(ObjReader *reader, Error *error) {
    size_t size = 0;
    for (; size <= TRIANGULATE_MAX_CORNERS && scanner_has_more(&reader->scanner); size++)
        if (!read_corner(reader, error))
            return false;
    Polygons *polygons = reader->polygons;
    if (size >= 3 || reader->scanner.at == reader->scanner.end)
        return polygons_add_face(polygons, size, error);
    // It has collapsed to a line or a point.
    const size_t kept = polygons->corners.count -= size;
    polygons->uv_indices.count = polygons->uv_indices.count < kept ? polygons->uv_indices.count : kept;
    polygons->normal_indices.count =
        polygons->normal_indices.count < kept ? polygons->normal_indices.count : kept;
    return true;
}

static bool read_line(ObjReader *reader, Error *error) {
    Scanner *scanner = &reader->scanner;
    Indices *ends = &reader->dressing->line_ends;
    for (uint32_t previous = POLYGONS_ABSENT, index = 0; scanner_has_more(scanner); previous = index) {
        int64_t written;
        if (!scanner_digits(scanner, &written))
            return scanner_unexpected(scanner, "the index of a vertex", error);
        if (!resolve_index(reader, POSITION, written, &index, error))
            return false;
        if (!scanner_at_word_end(scanner))
            scanner_word(scanner);
        if (ends->count > MESH_MAX_TRIANGLES / 4)
            return error_input(error, "more than the limit of %d lines", MESH_MAX_TRIANGLES / 8);
        if (previous != POLYGONS_ABSENT) {
            ARRAY_PUSH(*ends, previous);
            ARRAY_PUSH(*ends, index);
        }
    }
    return true;
}

static bool read_statement(ObjReader *reader, Error *error) {
    Word keyword = scanner_word(&reader->scanner);
    if (word_is(keyword, "f") || word_is(keyword, "fo"))
        return read_face(reader, error);
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (word_is(keyword, KEYWORDS[attribute]))
            return read_attribute(reader, attribute, error);
    if (word_is(keyword, "l"))
        return read_line(reader, error);
    if (word_is(keyword, "mtllib") || word_is(keyword, "usemtl")) {
        const Word name = scanner_phrase(&reader->scanner, "");
        if (word_is(keyword, "usemtl"))
            ARRAY_PUSH(reader->dressing->runs, (MaterialRun){name, reader->polygons->triangle_count});
        else if (name.length)
            ARRAY_PUSH(reader->dressing->libraries, name);
        return true;
    }
    if (word_is(keyword, "surf"))
        return error_input(error, "free-form surfaces are not supported; export them as polygons");
    return word_among(keyword, PASSED_OVER) ||
           error_input(error,
                       "%s is not an OBJ statement, such as v, vt, vn or f; is this an OBJ file in UTF-8?",
                       word_show(keyword).text);
}

// Drops normals or UVs if no face uses any, and completes the lists that are only partly filled.
static void finish_lists(Polygons *polygons) {
    if (polygons->normal_indices.count)
        pad_indices(&polygons->normal_indices, polygons->corners.count);
    else
        polygons->normals.count = 0;
    if (polygons->uv_indices.count)
        pad_indices(&polygons->uv_indices, polygons->corners.count);
    else
        polygons->uvs.count = 0;
    reading_decode_colors(polygons, 0);
    while (polygons->colors.count && polygons->colors.count < polygons->positions.count)
        ARRAY_PUSH(polygons->colors, (Float3){1, 1, 1});
}

bool obj_parse(const Text *content, const char *name, Polygons *polygons, Dressing *dressing, Error *error) {
    ObjReader reader = {scanner_start(content), polygons, dressing};
    reader.scanner.hash_comments = reader.scanner.continuations = true;
    for (; scanner_find_content(&reader.scanner); scanner_next_line(&reader.scanner)) {
        if (!read_statement(&reader, error)) {
            error_prefix(error, "%s:%zu: ", name, reader.scanner.line);
            return false;
        }
    }
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        if (reader.attributes[i].highest > reader.attributes[i].defined)
            return error_input(error, "%s:%zu: index %zu is out of range; the file has %zu \"%s\" lines",
                               name, reader.attributes[i].highest_line, reader.attributes[i].highest,
                               reader.attributes[i].defined, KEYWORDS[i]);
    // Faces come last, so without them half a file would pass for a cloud.
    if (!polygons->face_count && !dressing->line_ends.count && polygons->positions.count &&
        (polygons->uvs.count || !strchr("\r\n", content->bytes[content->length - 1])))
        return error_input(error, "%s:%zu: the file ends before any face; was it cut short?", name,
                           reader.scanner.line);
    finish_lists(polygons);
    return true;
}
