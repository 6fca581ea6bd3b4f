#include "import/ply_header.h"

#include "geom/mesh.h"

static const char *const *const TYPE_NAMES[] = {
    [PLY_INT8] = STRINGS("char", "int8"),
    [PLY_UINT8] = STRINGS("uchar", "uint8"),
    [PLY_INT16] = STRINGS("short", "int16"),
    [PLY_UINT16] = STRINGS("ushort", "uint16"),
    [PLY_INT32] = STRINGS("int", "int32"),
    [PLY_UINT32] = STRINGS("uint", "uint32"),
    [PLY_INT64] = STRINGS("int64"),
    [PLY_UINT64] = STRINGS("uint64"),
    [PLY_FLOAT32] = STRINGS("float", "float32"),
    [PLY_FLOAT64] = STRINGS("double", "float64"),
};

static const char *const *const ROLE_NAMES[PLY_UNUSED] = {
    [PLY_X] = STRINGS("x"),
    [PLY_Y] = STRINGS("y"),
    [PLY_Z] = STRINGS("z"),
    [PLY_NX] = STRINGS("nx", "normal_x"),
    [PLY_NY] = STRINGS("ny", "normal_y"),
    [PLY_NZ] = STRINGS("nz", "normal_z"),
    [PLY_RED] = STRINGS("red", "diffuse_red", "r"),
    [PLY_GREEN] = STRINGS("green", "diffuse_green", "g"),
    [PLY_BLUE] = STRINGS("blue", "diffuse_blue", "b"),
    [PLY_U] = STRINGS("s", "u", "texture_u", "texture_s"),
    [PLY_V] = STRINGS("t", "v", "texture_v", "texture_t"),
    [PLY_CORNERS] = STRINGS("vertex_indices", "vertex_index"),
    [PLY_CORNER_UVS] = STRINGS("texcoord"),
};

static bool read_format(Scanner *scanner, PlyHeader *header, Error *error) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    Scanner before = *scanner;
    Word word = scanner_word(scanner);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (word_is(word, names[i])) {
            header->encoding = (PlyEncoding)i;
            before = *scanner;
            return word_among(scanner_word(scanner), STRINGS("1.0", "1")) ||
                   scanner_unexpected(&before, "the version 1.0", error);
        }
    }
    return scanner_unexpected(&before, "ascii, binary_little_endian or binary_big_endian", error);
}

static bool read_element(Scanner *scanner, PlyHeader *header, Error *error) {
    if (header->elements.count == PLY_MAX_ELEMENTS)
        return error_input(error, "more than the limit of %d elements", PLY_MAX_ELEMENTS);
    Word name = scanner_word(scanner);
    int64_t count;
    if (!scanner_integer(scanner, &count, error))
        return false;
    if (count < 0)
        return error_input(error, "the count of %s is negative", word_show(name).text);
    for (size_t i = 0; i < header->elements.count; i++)
        if ((word_is(name, "vertex") && word_is(header->elements.items[i].name, "vertex")) ||
            (word_is(name, "face") && word_is(header->elements.items[i].name, "face")))
            return error_input(error, "a second %s element; merge the two", word_show(name).text);
    ARRAY_PUSH(header->elements, (PlyElement){.name = name, .count = (size_t)count, .line = scanner->line});
    return true;
}

static bool read_type(Scanner *scanner, PlyType *type, Error *error) {
    Scanner before = *scanner;
    Word word = scanner_word(scanner);
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        if (word_among(word, TYPE_NAMES[i])) {
            *type = (PlyType)i;
            return true;
        }
    }
    return scanner_unexpected(&before, "char, uchar, short, ushort, int, uint, float or double", error);
}

static PlyRole find_role(const PlyElement *element, Word name, bool is_list) {
    if (!word_is(element->name, is_list ? "face" : "vertex"))
        return PLY_UNUSED;
    for (int role = is_list ? PLY_CORNERS : PLY_X; role < (is_list ? PLY_UNUSED : PLY_CORNERS); role++)
        if (!ply_has(element, role) && word_among(name, ROLE_NAMES[role]))
            return role;
    return PLY_UNUSED;
}

static bool read_property(Scanner *scanner, PlyHeader *header, Error *error) {
    if (!header->elements.count)
        return error_input(error, "a property comes before any element");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    if (element->properties.count == PLY_MAX_PROPERTIES)
        return error_input(error, "the element has more than the limit of %d properties", PLY_MAX_PROPERTIES);
    Scanner ahead = *scanner;
    PlyProperty property = {.is_list = word_is(scanner_word(&ahead), "list")};
    if (property.is_list)
        *scanner = ahead;
    if ((property.is_list && !read_type(scanner, &property.length_type, error)) ||
        !read_type(scanner, &property.type, error))
        return false;
    if (!scanner_has_more(scanner))
        return scanner_unexpected(scanner, "the property's name", error);
    property.role = find_role(element, scanner_word(scanner), property.is_list);
    if (property.role != PLY_UNUSED)
        element->roles |= 1U << property.role;
    ARRAY_PUSH(element->properties, property);
    return true;
}

static void drop_roles(PlyElement *element, unsigned group) {
    element->roles &= ~group;
    for (size_t i = 0; i < element->properties.count; i++)
        if (group >> element->properties.items[i].role & 1)
            element->properties.items[i].role = PLY_UNUSED;
}

// Attributes come whole or not at all: a lone "t" or "r" is more likely a time or a radius.
static void drop_if_partial(PlyElement *element, PlyRole first, int count) {
    unsigned group = ((1U << count) - 1) << first;
    if ((element->roles & group) != group)
        drop_roles(element, group);
}

// UVs by corner can hold seams, so they win over those of the vertices.
static void choose_uvs(PlyHeader *header) {
    bool by_corner = false;
    for (size_t i = 0; i < header->elements.count; i++)
        by_corner |= ply_has(&header->elements.items[i], PLY_CORNER_UVS);
    for (size_t i = 0; by_corner && i < header->elements.count; i++)
        drop_roles(&header->elements.items[i], 1U << PLY_U | 1U << PLY_V);
}

// In text, a number takes a digit and a separator.
static size_t least_record_bytes(const PlyHeader *header, const PlyElement *element) {
    size_t bytes = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        PlyType first = property->is_list ? property->length_type : property->type;
        bytes += header->encoding == PLY_ASCII ? 2 : ply_type_size(first);
    }
    return bytes;
}

static bool check_element(PlyHeader *header, PlyElement *element, size_t *room, Error *error) {
    drop_if_partial(element, PLY_X, 3);
    drop_if_partial(element, PLY_NX, 3);
    drop_if_partial(element, PLY_RED, 3);
    drop_if_partial(element, PLY_U, 2);
    bool vertices = word_is(element->name, "vertex"), faces = word_is(element->name, "face");
    if (vertices && !ply_has(element, PLY_X))
        return error_input(error, "vertices need the properties x, y and z");
    if (faces && element->count && !ply_has(element, PLY_CORNERS))
        return error_input(error, "faces need the list property vertex_indices");
    size_t bytes = least_record_bytes(header, element);
    if (bytes && element->count > *room / bytes)
        return error_input(error, "the file is too small for %zu of %s; was it cut short?", element->count,
                           word_show(element->name).text);
    *room -= element->count * bytes;
    size_t limit = vertices ? MESH_MAX_VERTICES : MESH_MAX_TRIANGLES;
    if ((vertices || faces) && element->count > limit)
        return error_input(error, "more than the limit of %zu of %s; simplify or split the mesh", limit,
                           word_show(element->name).text);
    if (vertices)
        header->vertex_count = element->count;
    return true;
}

static bool read_declarations(Scanner *scanner, PlyHeader *header, Error *error) {
    bool has_format = false;
    while (scanner_next_line(scanner) && scanner_find_content(scanner)) {
        Scanner before = *scanner;
        Word keyword = scanner_word(scanner);
        bool done = true;
        if (word_is(keyword, "end_header"))
            return has_format || error_input(error, "the header has no format line");
        if (word_is(keyword, "format"))
            done = has_format = read_format(scanner, header, error);
        else if (word_is(keyword, "element"))
            done = read_element(scanner, header, error);
        else if (word_is(keyword, "property"))
            done = read_property(scanner, header, error);
        else if (word_is(keyword, "comment") && word_is_like(scanner_word(scanner), "TextureFile"))
            header->picture = header->picture.length ? header->picture : scanner_phrase(scanner, "");
        else if (!word_among(keyword, STRINGS("comment", "obj_info")))
            done = scanner_unexpected(&before, "format, element, property, comment or end_header", error);
        if (!done)
            return false;
    }
    return error_input(error, "the file ends before end_header; was it cut short?");
}

bool ply_header_read(Scanner *scanner, PlyHeader *header, Error *error) {
    if (!word_among(scanner_word(scanner), STRINGS("ply", "PLY")))
        return error_input(error, "this is not a PLY file, which would start with \"ply\"");
    if (!read_declarations(scanner, header, error))
        return false;
    scanner_next_line(scanner);
    choose_uvs(header);
    // Text may lack its last line end.
    size_t room = (size_t)(scanner->end - scanner->at) + (header->encoding == PLY_ASCII);
    for (size_t i = 0; i < header->elements.count; i++) {
        if (!check_element(header, &header->elements.items[i], &room, error)) {
            scanner->line = header->elements.items[i].line;
            return false;
        }
    }
    return true;
}

void ply_header_free(PlyHeader *header) {
    for (size_t i = 0; i < header->elements.count; i++)
        free(header->elements.items[i].properties.items);
    free(header->elements.items);
    *header = (PlyHeader){0};
}
