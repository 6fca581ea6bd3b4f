// The "lsystem" shape: its keys, and the way from rules to geometry.
#include "base/text.h"
#include "geom/plants/shapes.h"
#include "geom/plants/species.h"

#include <stdio.h>
#include <string.h>

typedef struct LSystem {
    int preset, seed, leaf;
    double growth;
    Species given; // what is absent comes from the preset
} LSystem;

static const Species *const PRESETS[] = {&SPECIES_BROADLEAF, &SPECIES_CONIFER};

static const Param CONSTANT_PARAMS[] = {
    {PARAM(Constant, name, STRING, NULL, "What the rules call it"), .flags = PARAM_REQUIRED},
    {PARAM(Constant, value, NUMBER, NULL, "What it stands for"), .flags = PARAM_REQUIRED},
};

static const ParamType CONSTANT = {"constant", "A number that an L-system's rules can name",
                                   PARAM_TABLE(Constant, CONSTANT_PARAMS)};

// A pointed oval, folded a little along its midrib and drooping at the tip.
#define GREEN_LEAF                                                                                           \
    "{\"type\": \"mesh\", \"vertices\": [[0, 0, 0], [0.24, 0.22, 0.07], [0.26, 0.58, 0.06], "                \
    "[0, 1, -0.08], [-0.26, 0.58, 0.06], [-0.24, 0.22, 0.07], [0, 0.5, 0]], "                                \
    "\"faces\": [[0, 1, 2, 6], [6, 2, 3], [6, 3, 4], [0, 6, 4, 5]], "                                        \
    "\"material\": {\"type\": \"diffuse\", \"color\": [0.1, 0.26, 0.04]}}"

// An entry for a field of the species, which has no default of its own.
#define TRAIT(part, field, kind_, help_)                                                                     \
    .name = #field, .kind = PARAM_##kind_,                                                                   \
    .offset = offsetof(LSystem, part) + offsetof(__typeof__((LSystem){0}.part), field), .help = (help_)

static const Param PARAMS[] = {
    {PARAM(LSystem, preset, ENUM, NULL,
           "A tree that sets the keys left out, in place of the values in brackets; broadleaf if there is no "
           "axiom"),
     CHOICES("broadleaf", "conifer")},
    {TRAIT(given, axiom, STRING, "The symbols to start from")},
    {TRAIT(given, rules, LIST,
           "Each like \"A(x) : x > 1 -> F(x) [+A(x / 2)] : weight\"; the condition and weight are optional"),
     RANGE(0, GRAMMAR_MAX_RULES), ITEMS(STRING, .flags = 0)},
    {TRAIT(given, constants, LIST,
           "Numbers that the rules can name, added to the preset's or replacing them"),
     RANGE(0, GRAMMAR_MAX_CONSTANTS * 0.5), ITEMS(BLOCK, .block = &CONSTANT)},
    {TRAIT(given, iterations, INT, "How many times the rules are applied (4)"),
     RANGE(0, DERIVE_MAX_ITERATIONS)},
    {PARAM(LSystem, seed, INT, "0", "Chooses among rules, and sets random()")},
    {PARAM(LSystem, growth, NUMBER, "1", "From nothing at 0 to fully grown at 1"), RANGE(0, 1)},
    {TRAIT(given.habit, angle, NUMBER, "Of a turn with no argument (25)"), .unit = "degrees"},
    {TRAIT(given.habit, step, NUMBER, "Of a move with no argument (0.1)"), NOT_NEGATIVE, .unit = "m"},
    {TRAIT(given.habit, radius, NUMBER, "Of the trunk at the ground (0.02)"), NOT_NEGATIVE, .unit = "m"},
    {TRAIT(given.style, taper_power, NUMBER,
           "Radii go as this power of the share of the wood carried; 0 keeps them even (0.4)"),
     RANGE(0, 1)},
    {TRAIT(given.style, sides, INT, "Round the thickest branch; thinner ones have fewer (32)"),
     RANGE(3, 256)},
    {TRAIT(given.style, bark_color, COLOR, "Multiplies the colour of the branches' material (white)")},
    {TRAIT(given.habit, tropism, VEC3,
           "Branches bend this way after each stretch, by up to its length in radians (none)")},
    {PARAM(LSystem, leaf, ENTITY, GREEN_LEAF,
           "The object, or a prototype's name, drawn at each ~: 1 long up +Y from the origin, facing +Z"),
     .family = &OBJECT_FAMILY},
    {TRAIT(given.habit, leaf_size, NUMBER, "Scales the leaf (0.1)"), NOT_NEGATIVE},
    {TRAIT(given.style, leaf_width, NUMBER, "Scales the leaf further along x (1)"), NOT_NEGATIVE},
    {TRAIT(given.style, leafy_length, NUMBER,
           "A leaf is gone once its branch has grown this far past it (never)"),
     POSITIVE, .unit = "m"},
    {TRAIT(given.habit, light_direction, VEC3,
           "The way that the light travels, in the plant's own space (down)"),
     .flags = PARAM_NONZERO},
    {TRAIT(given.habit, light_seeking, NUMBER,
           "How far each stretch bends towards the light and out of shade (0)"),
     RANGE(0, 1)},
    {TRAIT(given.habit, prune_below, NUMBER,
           "A branch is shed when no part of it gets this share of full light (0)"),
     RANGE(0, 1)},
    {TRAIT(given.habit, shading, NUMBER, "How deep a shadow each branch casts on the others (0.1)"),
     RANGE(0, 10)},
};

static const Species *preset_of(const LSystem *system) {
    return system->preset >= 0 ? PRESETS[system->preset] : system->given.axiom ? &SPECIES_PLAIN : PRESETS[0];
}

static bool is_absent(const Param *param, const void *field) {
    if (param_dimensions(param))
        return isnan(*(const double *)field);
    if (param->kind == PARAM_INT)
        return *(const int *)field < 0;
    return param->kind == PARAM_LIST ? !((const List *)field)->items : !*(const char *const *)field;
}

static Species resolve(const LSystem *system) {
    Species species = *preset_of(system);
    for (const Param *param = PARAMS; param < PARAMS + COUNT_OF(PARAMS); param++) {
        const char *field = (const char *)system + param->offset;
        if (param->offset >= offsetof(LSystem, given) && !is_absent(param, field))
            memcpy((char *)&species + param->offset - offsetof(LSystem, given), field, param_size(param));
    }
    return species;
}

static size_t find_constant(const Constant *constants, size_t count, const char *name) {
    size_t index = 0;
    while (index < count && strcmp(constants[index].name, name) != 0)
        index++;
    return index;
}

static bool set_constants(const LSystem *system, Grammar *grammar, Complaint *complaint) {
    const List usual = preset_of(system)->constants;
    for (; grammar->constant_count < usual.count; grammar->constant_count++)
        grammar->constants[grammar->constant_count] =
            ((const Constant *)usual.items)[grammar->constant_count];
    const Constant *given = system->given.constants.items;
    for (size_t i = 0; i < system->given.constants.count; i++) {
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "constants[%zu].name", i);
        const char *name = given[i].name;
        if (!*name || name[expression_name_length(name)])
            return param_complain(complaint, key, "a name takes letters, digits and _, and no digit first");
        if (find_constant(given, i, name) < i)
            return param_complain(complaint, key, "this name is defined twice; rename or remove one");
        const size_t index = find_constant(grammar->constants, grammar->constant_count, name);
        grammar->constants[index] = given[i];
        grammar->constant_count += index == grammar->constant_count;
    }
    return true;
}

static bool check_constants_are_used(const LSystem *system, const Grammar *grammar, Complaint *complaint) {
    const Constant *given = system->given.constants.items;
    for (size_t i = 0; i < system->given.constants.count; i++) {
        if (grammar_uses_constant(grammar,
                                  find_constant(grammar->constants, grammar->constant_count, given[i].name)))
            continue;
        Text used = {0};
        for (size_t k = 0; k < grammar->constant_count; k++)
            if (grammar_uses_constant(grammar, k))
                text_printf(&used, "%s%.40s", used.length ? ", " : ", or choose from ",
                            grammar->constants[k].name);
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "constants[%zu].name", i);
        param_format_complaint(complaint, key, "no rule uses \"%.40s\"; remove it%s", given[i].name,
                               text_string(&used));
        text_free(&used);
        return false;
    }
    return true;
}

static bool compile(const LSystem *system, const Species *species, Grammar *grammar, Complaint *complaint) {
    if (system->given.rules.items && !system->given.axiom && system->preset < 0)
        return param_complain(complaint, "rules",
                              "the rules have nothing to start from; add \"axiom\", such as \"F\"");
    return set_constants(system, grammar, complaint) &&
           grammar_compile(grammar, species->axiom, species->rules, complaint) &&
           check_constants_are_used(system, grammar, complaint);
}

static bool check(const void *values, Complaint *complaint) {
    const Species species = resolve(values);
    Grammar grammar = {0};
    bool sound = compile(values, &species, &grammar, complaint);
    grammar_free(&grammar);
    return sound;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const LSystem *system = input->values;
    const Species species = resolve(system);
    Grammar grammar = {0};
    Commands commands = {0};
    bool done = compile(system, &species, &grammar, complaint) &&
                derive(&grammar, species.iterations, (uint64_t)system->seed, &commands, complaint);
    if (done) {
        Plant plant = turtle_grow(&commands, &species.habit);
        Error error;
        done = wood_build(&plant, &species.style, system->growth, geometry, &error) ||
               param_complain(complaint, "", "%s", error.message);
        plant_free(&plant);
    }
    free(commands.items);
    grammar_free(&grammar);
    return done;
}

const ShapeType SHAPE_LSYSTEM = {
    .params = {"lsystem", "A plant or curve grown by rewriting rules, up +Y from the origin",
               PARAM_TABLE(LSystem, PARAMS), check},
    .build = build,
    .children = CHILDREN_COPIED};
