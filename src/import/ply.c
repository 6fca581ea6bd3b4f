#include "import/ply.h"

#include "geom/triangulate.h"
#include "import/ply_header.h"

#define NATIVE_ENCODING (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? PLY_LITTLE_ENDIAN : PLY_BIG_ENDIAN)

typedef struct PlyReader {
    Scanner scanner; // its cursor serves binary data too
    PlyHeader header;
    Polygons *polygons;
} PlyReader;

static inline size_t bytes_left(const PlyReader *reader) {
    return (size_t)(reader->scanner.end - reader->scanner.at);
}

static bool fail_as_cut(Error *error) {
    return error_input(error, "the file ends here; was it cut short?");
}

static inline double decode_value(const char *bytes, PlyType type, bool swap) {
    union {
        uint16_t uint16;
        uint32_t uint32;
        uint64_t uint64;
        float float32;
        double float64;
    } value = {.uint64 = 0};
    size_t size = ply_type_size(type);
    if (size == 4) {
        memcpy(&value, bytes, 4);
        value.uint32 = swap ? __builtin_bswap32(value.uint32) : value.uint32;
    } else if (size == 2) {
        memcpy(&value, bytes, 2);
        value.uint16 = swap ? __builtin_bswap16(value.uint16) : value.uint16;
    } else if (size == 8) {
        memcpy(&value, bytes, 8);
        value.uint64 = swap ? __builtin_bswap64(value.uint64) : value.uint64;
    }
    switch (type) {
    case PLY_INT8:
        return (int8_t)*bytes;
    case PLY_UINT8:
        return (uint8_t)*bytes;
    case PLY_INT16:
        return (int16_t)value.uint16;
    case PLY_UINT16:
        return value.uint16;
    case PLY_INT32:
        return (int32_t)value.uint32;
    case PLY_UINT32:
        return value.uint32;
    case PLY_INT64:
        return (double)(int64_t)value.uint64;
    case PLY_UINT64:
        return (double)value.uint64;
    case PLY_FLOAT32:
        return value.float32;
    case PLY_FLOAT64:
        return value.float64;
    }
    return 0;
}

static inline bool read_value(PlyReader *reader, PlyType type, double *value, Error *error) {
    if (reader->header.encoding == PLY_ASCII)
        return scanner_number(&reader->scanner, value, error);
    if (bytes_left(reader) < ply_type_size(type))
        return fail_as_cut(error);
    *value = decode_value(reader->scanner.at, type, reader->header.encoding != NATIVE_ENCODING);
    reader->scanner.at += ply_type_size(type);
    return true;
}

static inline bool read_float(PlyReader *reader, PlyType type, float *narrow, Error *error) {
    double value = 0;
    return read_value(reader, type, &value, error) && reading_narrow(value, narrow, error);
}

// Programs write NaN for the normal of a degenerate face. Zero has one made.
static bool read_normal(PlyReader *reader, PlyType type, float *narrow, Error *error) {
    double value = 0;
    if (reader->header.encoding == PLY_ASCII && scanner_take_non_finite(&reader->scanner))
        value = NAN;
    else if (!read_value(reader, type, &value, error))
        return false;
    return reading_narrow(isfinite(value) ? value : 0, narrow, error);
}

// They are not parsed, so a NaN among them does no harm.
static bool skip_values(PlyReader *reader, PlyType type, size_t count, Error *error) {
    if (reader->header.encoding == PLY_ASCII) {
        for (size_t i = 0; i < count; i++)
            if (!scanner_word(&reader->scanner).length)
                return scanner_unexpected(&reader->scanner, "a number", error);
        return true;
    }
    if (bytes_left(reader) < count * ply_type_size(type))
        return fail_as_cut(error);
    reader->scanner.at += count * ply_type_size(type);
    return true;
}

static inline bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && value == (double)(int64_t)value;
}

static bool read_corners(PlyReader *reader, PlyType type, size_t count, Error *error) {
    if (count < 3) // a face that has collapsed
        return skip_values(reader, type, count, error);
    if (!polygons_add_face(reader->polygons, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        double index = 0;
        if (!read_value(reader, type, &index, error))
            return false;
        if (!is_whole_below(index, (double)reader->header.vertex_count))
            return error_input(error,
                               "index %.15g is out of range; the file has %zu vertices, counted from 0",
                               index, reader->header.vertex_count);
        ARRAY_PUSH(reader->polygons->corners, (uint32_t)index);
    }
    return true;
}

static bool read_corner_uvs(PlyReader *reader, PlyType type, size_t count, Error *error) {
    if (count % 2 || count > 2 * TRIANGULATE_MAX_CORNERS)
        return error_input(error, "texcoord has %zu numbers; it needs 2 for each corner", count);
    for (size_t i = 0; i < count; i += 2) {
        Float2 uv;
        if (!read_float(reader, type, &uv.x, error) || !read_float(reader, type, &uv.y, error))
            return false;
        ARRAY_PUSH(reader->polygons->uvs, uv);
    }
    return true;
}

// Gives the newest face the UVs from `first` on. A face without a texture has none.
static bool index_corner_uvs(Polygons *polygons, size_t first, Error *error) {
    size_t corners = polygons->corners.count - polygons->uv_indices.count,
           given = polygons->uvs.count - first;
    if (given && corners && given != corners)
        return error_input(error, "texcoord has %zu numbers; it needs 2 for each corner", 2 * given);
    for (size_t i = 0; i < corners; i++)
        ARRAY_PUSH(polygons->uv_indices, given ? (uint32_t)(first + i) : POLYGONS_ABSENT);
    return true;
}

static bool read_list(PlyReader *reader, const PlyProperty *property, Error *error) {
    double length = 0;
    if (!read_value(reader, property->length_type, &length, error))
        return false;
    if (!is_whole_below(length, UINT32_MAX))
        return error_input(error, "a list cannot have %.15g items; does the header match the data?", length);
    if (property->role == PLY_CORNERS)
        return read_corners(reader, property->type, (size_t)length, error);
    if (property->role == PLY_CORNER_UVS)
        return read_corner_uvs(reader, property->type, (size_t)length, error);
    return skip_values(reader, property->type, (size_t)length, error);
}

// Room for all the vertices has been reserved.
static inline void store_vertex(Polygons *polygons, const PlyElement *element, const float *values) {
    polygons->positions.items[polygons->positions.count++] =
        (Float3){values[PLY_X], values[PLY_Y], values[PLY_Z]};
    if (ply_has(element, PLY_NX))
        polygons->normals.items[polygons->normals.count++] =
            (Float3){values[PLY_NX], values[PLY_NY], values[PLY_NZ]};
    if (ply_has(element, PLY_RED))
        polygons->colors.items[polygons->colors.count++] =
            (Float3){values[PLY_RED], values[PLY_GREEN], values[PLY_BLUE]};
    if (ply_has(element, PLY_U))
        polygons->uvs.items[polygons->uvs.count++] = (Float2){values[PLY_U], values[PLY_V]};
}

static bool read_record(PlyReader *reader, const PlyElement *element, Error *error) {
    bool text = reader->header.encoding == PLY_ASCII;
    if (text && !scanner_find_content(&reader->scanner))
        return fail_as_cut(error);
    float values[PLY_CORNERS] = {0};
    size_t first_uv = reader->polygons->uvs.count;
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        bool done = property->is_list ? read_list(reader, property, error)
                    : property->role >= PLY_NX && property->role <= PLY_NZ
                        ? read_normal(reader, property->type, &values[property->role], error)
                    : property->role < PLY_CORNERS
                        ? read_float(reader, property->type, &values[property->role], error)
                        : skip_values(reader, property->type, 1, error);
        if (!done)
            return false;
    }
    if (text && scanner_has_more(&reader->scanner))
        return scanner_unexpected(&reader->scanner, "the end of the line, by the header", error);
    if (ply_has(element, PLY_X))
        store_vertex(reader->polygons, element, values);
    return !ply_has(element, PLY_CORNER_UVS) || index_corner_uvs(reader->polygons, first_uv, error);
}

// Large files are nearly all native floats and "list uchar int" triangles, which these two read several times
// as fast. They return how many records they took, and leave anything odd or wrong to read_record.
static size_t copy_plain_vertices(PlyReader *reader, const PlyElement *element) {
    size_t offsets[PLY_CORNERS], used = 0, stride = 0, taken = 0;
    PlyRole roles[PLY_CORNERS];
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        if (property->is_list || (property->role != PLY_UNUSED && property->type != PLY_FLOAT32))
            return 0;
        if (property->role != PLY_UNUSED) {
            roles[used] = property->role;
            offsets[used++] = stride;
        }
        stride += ply_type_size(property->type);
    }
    float values[PLY_CORNERS] = {0};
    for (; taken < element->count && bytes_left(reader) >= stride; taken++, reader->scanner.at += stride) {
        for (size_t i = 0; i < used; i++) {
            memcpy(&values[roles[i]], reader->scanner.at + offsets[i], sizeof(float));
            if (!(fabsf(values[roles[i]]) <= (float)PARAM_LARGEST))
                return taken;
        }
        store_vertex(reader->polygons, element, values);
    }
    return taken;
}

static size_t copy_plain_triangles(PlyReader *reader, const PlyElement *element) {
    enum { STRIDE = 1 + sizeof(Triangle) };
    const PlyProperty *list = element->properties.items;
    if (element->properties.count != 1 || ply_type_size(list->length_type) != 1 ||
        (list->type != PLY_INT32 && list->type != PLY_UINT32))
        return 0;
    Polygons *polygons = reader->polygons;
    const char *at = reader->scanner.at;
    size_t fitting = bytes_left(reader) / STRIDE, most = element->count < fitting ? element->count : fitting;
    size_t vertices = reader->header.vertex_count, taken = 0;
    for (; taken < most && *at == 3; taken++, at += STRIDE) {
        uint32_t *corners = polygons->corners.items + 3 * taken;
        memcpy(corners, at + 1, sizeof(Triangle));
        if (corners[0] >= vertices || corners[1] >= vertices || corners[2] >= vertices)
            break;
    }
    reader->scanner.at = at;
    polygons->face_count = polygons->triangle_count = taken;
    polygons->corners.count = 3 * taken;
    return taken;
}

// Returns the end of one space and an index, or NULL.
static inline const char *take_index(const char *at, size_t vertices, uint32_t *index) {
    enum { MOST_DIGITS = 9 };
    if (*at != ' ')
        return NULL;
    const char *first = ++at;
    uint32_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint32_t)(*at - '0');
    *index = value;
    return at > first && at - first <= MOST_DIGITS && value < vertices ? at : NULL;
}

// The same for lines such as "3 0 1 2".
static size_t copy_text_triangles(PlyReader *reader, const PlyElement *element) {
    Polygons *polygons = reader->polygons;
    Scanner *scanner = &reader->scanner;
    size_t taken = 0;
    if (element->properties.count != 1 || !scanner_find_content(scanner))
        return 0;
    for (; taken < element->count && *scanner->at == '3'; taken++, scanner->line++) {
        const char *at = scanner->at + 1;
        for (int i = 0; at && i < 3; i++)
            at = take_index(at, reader->header.vertex_count, &polygons->corners.items[3 * taken + i]);
        while (at && *at == ' ')
            at++;
        if (!at || *(at += *at == '\r') != '\n')
            break;
        scanner->at = at + 1;
    }
    polygons->face_count = polygons->triangle_count = taken;
    polygons->corners.count = 3 * taken;
    return taken;
}

// Large blocks from memory_aligned come in huge pages. Faulting in small ones takes longer than the parsing.
#define ALLOCATE(array, wanted)                                                                              \
    ((array).items = memory_aligned((array).capacity = (wanted), sizeof *(array).items))

// The header gives each role to one element at most, so the arrays are still empty.
static void reserve_for(Polygons *polygons, const PlyElement *element) {
    if (ply_has(element, PLY_X))
        ALLOCATE(polygons->positions, element->count);
    if (ply_has(element, PLY_NX))
        ALLOCATE(polygons->normals, element->count);
    if (ply_has(element, PLY_RED))
        ALLOCATE(polygons->colors, element->count);
    if (ply_has(element, PLY_U))
        ALLOCATE(polygons->uvs, element->count);
    if (ply_has(element, PLY_CORNERS))
        ALLOCATE(polygons->corners, 3 * element->count);
}

static double white_of(const PlyElement *element) {
    for (size_t i = 0; i < element->properties.count; i++) {
        PlyProperty property = element->properties.items[i];
        if (property.role == PLY_RED && property.type < PLY_FLOAT32)
            return property.type == PLY_UINT16 ? 65535 : 255;
    }
    return 0;
}

static bool read_element(PlyReader *reader, const PlyElement *element, Error *error) {
    // With no properties, the file's size puts no bound on the count.
    if (!element->properties.count)
        return true;
    reserve_for(reader->polygons, element);
    size_t record = 0;
    if (reader->header.encoding == NATIVE_ENCODING && ply_has(element, PLY_X))
        record = copy_plain_vertices(reader, element);
    if (reader->header.encoding == NATIVE_ENCODING && ply_has(element, PLY_CORNERS))
        record = copy_plain_triangles(reader, element);
    if (reader->header.encoding == PLY_ASCII && ply_has(element, PLY_CORNERS))
        record = copy_text_triangles(reader, element);
    for (; record < element->count; record++) {
        if (!read_record(reader, element, error)) {
            error_prefix(error, "%s %zu of %zu: ", word_show(element->name).text, record + 1, element->count);
            return false;
        }
    }
    if (ply_has(element, PLY_RED))
        reading_decode_colors(reader->polygons, white_of(element));
    return true;
}

// Anything but padding after the last element means that a count is too low, and part of the mesh missing.
static bool read_data(PlyReader *reader, Error *error) {
    for (size_t i = 0; i < reader->header.elements.count; i++)
        if (!read_element(reader, &reader->header.elements.items[i], error))
            return false;
    if (reader->header.encoding == PLY_ASCII)
        scanner_find_content(&reader->scanner);
    for (const char *at = reader->scanner.at; at < reader->scanner.end; at++)
        if (*at && !strchr(" \t\r\n", *at))
            return error_input(error, "data follows the last element; are the header's counts too low?");
    return true;
}

bool ply_parse(const Text *content, const char *name, Polygons *polygons, Dressing *dressing, Error *error) {
    PlyReader reader = {.scanner = scanner_start(content), .polygons = polygons};
    bool has_header = ply_header_read(&reader.scanner, &reader.header, error);
    bool done = has_header && read_data(&reader, error);
    if (!done && has_header && reader.header.encoding != PLY_ASCII)
        error_prefix(error, "%s: ", name);
    else if (!done)
        error_prefix(error, "%s:%zu: ", name, reader.scanner.line);
    dressing->picture = reader.header.picture;
    ply_header_free(&reader.header);
    return done;
}
