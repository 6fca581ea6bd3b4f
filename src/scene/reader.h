// Reads JSON into structs, as the parameter tables direct. Private to scene/.
// A mistake goes into the report and reading carries on; each function returns whether its part was sound.
#pragma once

#include "scene/scene.h"

typedef struct Reader {
    Scene *scene;
    Report *report;
    const double *fps;
    const Param *keyed; // the parameter whose keys are being read
    double last_key_time;
    size_t names_searched; // for suggestions, which stop when they have cost enough
    Table entity_names;    // by family and name
    Table files;           // by kind and real path
    Table defaults;        // by Param
    ARRAY(const void *) default_values;
} Reader;

// Memory that is being filled in, with the tracks that animate it.
typedef struct Target {
    char *values;
    size_t size;
    ARRAY(Track) tracks;
    bool fixed; // nothing in it may be animated
} Target;

void reader_free(Reader *reader);

// Zeroed, in the scene's arena.
Target target_create(Reader *reader, size_t count, size_t size, bool fixed);
Animated target_finish(Reader *reader, Target *target);
// Stores a pointer to `pointee` at the offset, and finishes it.
void target_link(Reader *reader, Target *target, size_t offset, Target *pointee);

// These write to target->values + offset.
bool read_param(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
void read_default(Reader *reader, const Param *param, Target *target, size_t offset);
bool read_block(Reader *reader, const ParamType *type, const Json *json, Target *target, size_t offset);
bool read_variant(Reader *reader, const ParamFamily *family, const Json *json, Target *target, size_t offset);
bool read_numbers(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
bool read_textured(Reader *reader, const Param *param, const Json *json, Target *target, size_t offset);
bool read_int(Reader *reader, const Param *param, const Json *json, int *value);
bool read_entity(Reader *reader, const Param *param, const Json *json, int *index);

// As param_size, with the room that a texture takes.
size_t stored_size(const Param *param);

// Names must be declared before anything refers to them, and are defined in their turn.
void declare_entities(Reader *reader, const ParamFamily *family, const Json *map);
bool define_entities(Reader *reader, const ParamFamily *family, const Json *map);

// A block with a "type": the keys that its family shares go to `common`, and its type's to `own`.
// `common` is NULL if the family shares none. Leaves *type NULL if it is unknown.
bool read_typed(Reader *reader, const ParamFamily *family, const Json *json, const ParamType **type,
                Target *common, Target *own);

// "$schema", "comment", and those that start with an underscore.
bool is_ignored_key(const char *key);
bool report_wrong_kind(Reader *reader, const Json *json, const char *expected);

// Gathers the words that were allowed, to end a message with the nearest or else with all of them.
typedef struct Choices {
    Guess guess;
    Text all;
} Choices;

void choices_offer(Choices *choices, const char *word);
// Reports "<problem>; did you mean ...?" or "<problem>; <lead> a, b, c", and frees the choices. Returns
// false.
bool choices_report(Choices *choices, Reader *reader, const Json *json, const char *lead, const char *problem,
                    ...) PRINTF_LIKE(5);
