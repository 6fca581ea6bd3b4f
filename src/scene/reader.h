// Reads JSON into structs, as the parameter tables direct. Private to scene/.
// A mistake goes into the report and reading carries on; each function returns whether its part was sound.
#pragma once

#include "scene/scene.h"
#include "value/formula.h"

enum { READER_MAX_DEPTH = 2000, REPEAT_MAX_DEPTH = 16 };

typedef ARRAY(Reference) References;

// A `repeat` whose copies are being read.
typedef struct Repeat {
    const Json *item;
    const char *index_name, *count_name;
    int index, count;
} Repeat;

typedef struct Reader {
    Scene *scene;
    Report *report;
    const double *fps;
    const Timeline *timeline; // may be NULL
    const Param *keyed;       // the parameter whose keys are being read
    double last_key_time;
    bool uses_time;        // an expression does
    size_t names_searched; // for suggestions, which stop when they have cost enough
    Table entity_names;    // by family and name
    Table files;           // by kind and real path
    Table defaults;        // by Param
    ARRAY(const void *) default_values;
    References top_references;
    References *references; // of the node that is being read, or NULL

    struct Script *script; // vars and compiled expressions
    Repeat repeats[REPEAT_MAX_DEPTH];
    int repeat_depth;
    unsigned indices_used; // a bit for each repeat whose index has gone into the value that is being read
    Table shared;          // values that all copies have in common, by JSON node and parameter
    ARRAY(Animated) shared_values;
    size_t entity_count, copies;
    int depth, node_depth;  // of the value at hand, and of the innermost node around it
    bool steering, spatial; // inside a constraint; inside a field, where x, y and z have a meaning

    bool exhausted; // a limit was passed, and nothing more is read
} Reader;

// Memory that is being filled in, with the tracks that animate it.
typedef struct Target {
    char *values;
    size_t size;
    ARRAY(Track) tracks;
    bool fixed; // nothing in it may be animated
} Target;

// Functions that take a target and an offset write to target->values + offset.

// reader.c

void reader_free(Reader *reader);
// Reports a limit that was passed, and ends the reading. Returns false.
bool reader_give_up(Reader *reader, const Json *json, const char *what, int limit);
// As param_size, with the room that a texture or a node's name takes.
size_t stored_size(const Param *param);
bool read_param(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);

// Zeroed, in the scene's arena.
Target target_create(Reader *reader, size_t count, size_t size, bool fixed);
Animated target_finish(Reader *reader, Target *target);
// Stores a pointer to `pointee` at the offset, and finishes it.
void target_link(Reader *reader, Target *target, size_t offset, Target *pointee);
// What has been read into part of a target since it had `first_track` tracks, as a struct of its own.
Animated target_excerpt(Reader *reader, const Target *target, size_t offset, size_t size, size_t first_track);

// read_default.c

void read_default(Reader *reader, const Param *param, Target *target, size_t offset);
// For a parameter that is not static: `identity` is any address that stands for it.
void read_default_as(Reader *reader, const void *identity, const Param *param, Target *target, size_t offset);
// JSON from a table, which counts as written at `place`. It lasts as long as the scene.
const Json *reader_parse_once(Reader *reader, const char *text, const Json *place);

// read_block.c

// "$schema", "comment", and those that start with an underscore.
bool is_ignored_key(const char *key);
bool read_block(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset);
// As read_block, but anything other than a block counts as one without keys.
bool read_fields(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset);
bool read_short_block(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset);
bool read_variant(Reader *reader, const ParamFamily *family, const Json *json, Target *target, size_t offset);
// A block with a "type": the keys that its family shares go to `common`, and its type's to `own`.
// `common` is NULL if the family shares none, and `steering` unless it is one of nodes.
// Leaves *type NULL if it is unknown.
bool read_typed(Reader *reader, const ParamFamily *family, const Json *json, const ParamType **type,
                Target *steering, Target *common, Target *own);

// read_list.c, read_numbers.c and read_textured.c

bool read_list(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
bool read_numbers(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
bool read_bool(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
bool read_int(Reader *reader, const Param *param, const Json *json, int *value);
bool read_field(Reader *reader, const Json *json, Field *field);
bool read_textured(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);

// read_motion.c

// Keys or a path. The track is left without its offset.
bool read_motion(Reader *reader, const Param *param, const Json *json, Track *track);
bool takes_quaternion(const Param *param);
bool read_quaternion(Reader *reader, const Json *json, bool of_unit_length, double *values);
bool read_key_value(Reader *reader, const Param *entry, const Json *json, Target *target, size_t offset);

// read_entity.c

bool read_entity(Reader *reader, const Param *param, const Json *json, int *index);
// Names must be declared before anything refers to them, and are defined in their turn.
void declare_entities(Reader *reader, const ParamFamily *family, const Json *map);
bool is_declared(Reader *reader, const ParamFamily *family, const char *name);
bool define_entities(Reader *reader, const ParamFamily *family, const Json *map);
bool read_reference(Reader *reader, const Param *param, const Json *json, NodeRef *reference);
List references_finish(Reader *reader, References *references);

// script.c

void script_open(Reader *reader, const Json *vars);
void script_close(Reader *reader);
// Reports mistakes in the vars that nothing used, and those past the declared ones, which --set has added.
void script_check_vars(Reader *reader, size_t declared);
bool is_expression(const Json *json);
// A string that is no expression.
bool is_name(const Json *json);
// For "=name", where the var is no plain number, the var's JSON. Otherwise `json` itself, which may be NULL.
const Json *script_substitute(Reader *reader, const Json *json);
// Replaces a member of a block that is such a var with a copy of its JSON, and returns the member.
Json *script_inline(Reader *reader, Json *block, Json *member);
// Whether the whole string has the form "=name".
bool is_var_name(const Json *json);
// Leaves the formula's range and dimensions to the caller. `changes` says whether it depends on time.
bool script_bind(Reader *reader, const Json *json, const char *text, Formula *formula, bool *changes);
// The string with each "[=expression]" worked out, or NULL after a mistake.
const char *script_fill_in(Reader *reader, const Json *json);
// Appends the indices in use, as in " (with i = 3)".
void script_add_indices(const Reader *reader, Text *text);
// Whether an index or a var may have this name; reports it if not.
bool script_check_name(Reader *reader, const Json *json, const char *name);

// advice.c

// Returns false.
bool report_wrong_kind(Reader *reader, const Json *json, const char *expected);

// Gathers the words that were allowed, to end a message with the nearest or else with all of them.
typedef struct Choices {
    Guess guess;
    Text all;
} Choices;

void choices_offer(Choices *choices, const char *word);
// The names in the family's map, such as "materials".
void choices_offer_definitions(Choices *choices, Reader *reader, const ParamFamily *family);
// Reports "<problem>; did you mean ...?" or "<problem>; <lead> a, b, c", frees the choices, and returns
// false.
bool choices_report(Choices *choices, Reader *reader, const Json *json, const char *lead, const char *problem,
                    ...) PRINTF_LIKE(5);
