// Parameter tables: each key of the scene format is declared once, beside the struct that holds its value.
// Reading, checking, animation, `describe`, the JSON Schema and the reference page all work from these.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Each kind names the C type of its field.
typedef enum {
    PARAM_BOOL,    // bool
    PARAM_INT,     // int
    PARAM_NUMBER,  // double
    PARAM_VEC2,    // Vec2
    PARAM_VEC3,    // Vec3
    PARAM_COLOR,   // Vec3, linear Rec. 709
    PARAM_ENUM,    // int: a position in `choices`
    PARAM_STRING,  // const char *
    PARAM_FILE,    // const void *: what `file` loaded, shared by all that name the same path
    PARAM_BLOCK,   // the struct of `block`, in place
    PARAM_VARIANT, // Variant: one of the types of `family`
    PARAM_ENTITY,  // int: a position in the scene's list for `family`, or NO_ENTITY
    PARAM_NODE,    // NodeRef; with `family`, an object may also be defined in place, and is not drawn
    PARAM_FIELD,   // Field (value/formula.h): three expressions over x, y, z and t
    PARAM_LIST,    // List, whose elements `item` describes
    PARAM_MAP,     // no field: its members define the named entities of `family`
} ParamKind;

enum {
    PARAM_REQUIRED = 1 << 0,
    PARAM_FIXED = 1 << 1,     // cannot change with time; only numbers, vectors and colours ever can
    PARAM_ABOVE_MIN = 1 << 2, // the range leaves out its lower end
    PARAM_UNIFORM = 1 << 3,   // one value may stand for all components of a vector, or all keys of a block
    PARAM_NONZERO = 1 << 4,   // a direction: not all components may be 0
    PARAM_BY_NAME = 1 << 5,   // an entity that must be named, not defined in place
    PARAM_INLINE = 1 << 6,    // an entity that must be defined in place
    PARAM_TEXTURED =
        1 << 7, // a colour or number that a texture may stand for; the field is a Paint or a Level
    PARAM_OR_NODE = 1 << 8, // a point that a node's name may stand for; the field is a Spot (value/spot.h)
    PARAM_POSED_FIRST = 1 << 9, // the named node is posed before this one, so they must not form a loop
    PARAM_OPTIONAL = 1 << 10,   // a block behind a pointer, NULL if absent or false; true gives its defaults
    PARAM_NAMED = 1 << 11,      // a list written {"name": item}; its elements are {const char *name; item}
    PARAM_KEYED = 1 << 12,      // a bool that can change with time
    PARAM_SWITCH = 1 << 13,     // an enum whose first two choices false and true stand for
    // A block for whose first enum, string or node a word may stand, and for whose first number a number.
    PARAM_SHORT = 1 << 14,
    PARAM_WITH_PARTS = 1 << 15, // with PARAM_POSED_FIRST: so are the named node's children, for their shapes
    PARAM_INDEXED = 1 << 16,    // a string in which "[=expression]" is worked out, as in the names of nodes
};

enum { NO_ENTITY = -1 };

// No number in a scene is larger, which keeps squares and products of a few within a float's range.
#define PARAM_LARGEST 1e12

typedef struct List {
    const void *items;
    size_t count;
} List;

typedef struct Variant {
    const struct ParamType *type; // NULL when absent
    const void *values;
} Variant;

// The name of an object, joint, light, camera or simulator. Each instance of a prototype finds its own, so
// the node is looked up from the one that holds the reference: see scene_linked.
typedef struct NodeRef {
    const char *name; // NULL if absent, and "" for an object defined in place
    int slot;         // among the links of the holder
} NodeRef;

typedef struct FileKind {
    void *(*load)(const char *path, Error *error);
    void (*release)(void *loaded);
} FileKind;

typedef struct Param {
    const char *name;
    ParamKind kind;
    unsigned flags;
    size_t offset;
    // The default, as JSON. Without one, an absent number or vector is NaN, an absent int or enum -1,
    // and anything else zero.
    const char *initial;
    const char *help; // one line, with no full stop
    const char *unit;
    // The range of a number or of each component, or of a list's length. Both 0: no range of its own.
    double min, max;

    const char *const *choices; // ends with NULL
    const FileKind *file;
    const struct ParamType *block;
    const struct ParamFamily *family;
    const struct Param *item;
} Param;

// Starts a table entry, as in
//   {PARAM(Sphere, radius, NUMBER, "1", "Distance from the centre"), POSITIVE, .unit = "m"}
#define PARAM(Struct, field, kind_, initial_, help_)                                                         \
    .name = #field, .kind = PARAM_##kind_, .offset = offsetof(Struct, field), .initial = (initial_),         \
    .help = (help_)
#define RANGE(low, high) .min = (low), .max = (high)
#define NOT_NEGATIVE RANGE(0, PARAM_LARGEST)
#define POSITIVE NOT_NEGATIVE, .flags = PARAM_ABOVE_MIN
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define ITEMS(kind_, ...) .item = (&(const Param){.kind = PARAM_##kind_, __VA_ARGS__})

// A mistake that involves more than one value, with the key path below the block that it points to.
typedef struct Complaint {
    char key[64]; // such as "faces[2][0]"; empty for the block itself
    Error error;
} Complaint;

void param_format_complaint(Complaint *complaint, const char *key, const char *format, ...) PRINTF_LIKE(3);
// Is false, so that a function can end with `return param_complain(...)`.
#define param_complain(...) (param_format_complaint(__VA_ARGS__), false)
// Puts a key, which is a format, in front of the complaint's path. Returns false.
bool param_complaint_within(Complaint *complaint, const char *key, ...) PRINTF_LIKE(2);
// Complains unless the list is empty, or has an item for each of `count` `things`, such as "points".
bool param_check_one_each(Complaint *complaint, const char *key, List list, size_t count, const char *things);

typedef struct ParamType {
    const char *name;
    const char *help;
    size_t size;
    const Param *params;
    size_t count;
    // Optional. Runs when each value is right by itself; for an entity that is animated, at every frame.
    bool (*check)(const void *values, Complaint *complaint);
    // Optional: a block of JSON for each choice of the key "preset". Its members stand in for absent keys.
    const char *const *presets;
} ParamType;

#define PARAM_TABLE(Struct, table)                                                                           \
    .size = sizeof(Struct), .params = (table), .count = sizeof(table) / sizeof((table)[0])

// Types that the key "type" chooses among.
typedef struct ParamFamily {
    const char *name;              // such as "material"
    const ParamType *const *types; // ends with NULL
    const char *default_type;      // NULL if "type" is required
    const ParamType *common;       // keys that every entity of the family has, in a struct of their own
    const char *map;               // the top-level key whose members define named entities
    const ParamType *list_type;    // of a variant: a plain list stands for this type, as its first key
} ParamFamily;

// The size of the field.
size_t param_size(const Param *param);
// How many doubles the field holds: 0 unless it is a number, vector or colour.
int param_dimensions(const Param *param);
bool param_can_animate(const Param *param);
// The allowed range, with the general limits filled in.
void param_range(const Param *param, double *min, double *max);

// These return NULL if there is none, and accept a NULL type.
const Param *param_find(const ParamType *type, const char *name);
const ParamType *param_find_type(const ParamFamily *family, const char *name);
// The position of one of the family's types.
int param_type_index(const ParamFamily *family, const ParamType *type);
