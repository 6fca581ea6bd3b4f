// Vars and expressions. Each expression is compiled once, and bound anew for each copy of a repeat.
#include "base/hash.h"
#include "scene/fingerprint.h"
#include "scene/reader.h"

#include <string.h>

enum { MOST_VARS = 1000, MOST_STEPS = 20000, MOST_VAR_DEPTH = 100 };
// The names of an expression are these, then the vars, then the index and the count of each repeat,
// and in a field the coordinates.
enum { NAME_TIME, NAME_FRAME, FIRST_VAR };

typedef struct Var {
    const Json *source;
    enum { UNREAD, READING, READ, FAULTY } state;
    bool used;
    FormulaInput input;
    size_t steps; // to work it out, with those of the vars that it uses
} Var;

typedef struct Compiled {
    Expression expression;
    const int *sources; // NULL after a mistake
    size_t count;
    uint64_t seed;
} Compiled;

typedef struct Script {
    ARRAY(Var) vars;
    Table var_names;
    ARRAY(const char *) names;
    ARRAY(Compiled) compiled;
    Table compiled_at; // by the place of the text and the repeat around it
    Table texts;       // how often each has been compiled
    ARRAY(int) reading;
    size_t steps; // of the formula bound last
    FormulaInput inputs[FORMULA_MAX_INPUTS];
} Script;

bool is_expression(const Json *json) {
    return cJSON_IsString(json) && json->valuestring[0] == '=';
}

bool is_name(const Json *json) {
    return cJSON_IsString(json) && !is_expression(json);
}

bool script_check_name(Reader *reader, const Json *json, const char *name) {
    if (!*name || name[expression_name_length(name)])
        return report_add(reader->report, json,
                          "a name in expressions takes letters, digits and _, and starts with a letter");
    if (strcmp(name, "t") == 0 || strcmp(name, "frame") == 0 || strcmp(name, "pi") == 0)
        return report_add(reader->report, json, "\"%s\" already has a meaning in expressions; rename it",
                          name);
    return true;
}

void script_open(Reader *reader, const Json *vars) {
    Script *script = reader->script = memory_zeroed(1, sizeof *script);
    ARRAY_PUSH(script->names, "t");
    ARRAY_PUSH(script->names, "frame");
    if (!vars ||
        (!cJSON_IsObject(vars) && !report_wrong_kind(reader, vars, "a block such as {\"speed\": 2}")))
        return;
    JSON_FOR_EACH (member, vars) {
        if (is_ignored_key(member->string) || !script_check_name(reader, member, member->string))
            continue;
        if (script->vars.count == MOST_VARS) {
            reader_give_up(reader, member, "vars", MOST_VARS);
            return;
        }
        int *slot = table_slot(&script->var_names, member->string, strlen(member->string));
        if (*slot != TABLE_ABSENT) {
            report_format(reader->report, member, "this name is defined twice; rename or remove one");
            continue;
        }
        *slot = (int)script->vars.count;
        ARRAY_PUSH(script->vars, (Var){member});
        ARRAY_PUSH(script->names, member->string);
    }
}

void script_close(Reader *reader) {
    Script *script = reader->script;
    if (!script)
        return;
    free(script->vars.items);
    free(script->names.items);
    free(script->compiled.items);
    free(script->reading.items);
    table_free(&script->var_names);
    table_free(&script->compiled_at);
    table_free(&script->texts);
    free(script);
    reader->script = NULL;
}

// The length of the name in "=name", which may have blanks round it, or else 0.
static size_t find_lone_name(const Json *json, const char **name) {
    if (!is_expression(json))
        return 0;
    *name = json->valuestring + 1 + strspn(json->valuestring + 1, " ");
    const size_t length = expression_name_length(*name);
    return (*name)[length + strspn(*name + length, " ")] ? 0 : length;
}

bool is_var_name(const Json *json) {
    const char *name;
    return find_lone_name(json, &name) > 0;
}

static bool is_word(const char *word, const char *start, size_t length) {
    return strlen(word) == length && strncmp(word, start, length) == 0;
}

// The var that the whole of "=name" stands for, or NULL. A repeat's index or count hides one.
static Var *var_named_by(const Reader *reader, const Json *json) {
    const char *name;
    const size_t length = reader->script ? find_lone_name(json, &name) : 0;
    if (!length)
        return NULL;
    for (const Repeat *repeat = reader->repeats; repeat < reader->repeats + reader->repeat_depth; repeat++)
        if (is_word(repeat->index_name, name, length) || is_word(repeat->count_name, name, length))
            return NULL;
    const int index = table_get(&reader->script->var_names, name, length);
    return index == TABLE_ABSENT ? NULL : &reader->script->vars.items[index];
}

const Json *script_substitute(Reader *reader, const Json *json) {
    const Json *value = json;
    Var *var;
    for (int step = 0; step < MOST_VAR_DEPTH && (var = var_named_by(reader, value)); step++) {
        var->used = true;
        value = var->source;
    }
    return cJSON_IsNumber(value) || is_expression(value) ? json : value;
}

Json *script_inline(Reader *reader, Json *block, Json *member) {
    const Json *value = script_substitute(reader, member);
    Json *copy = value == member ? NULL : cJSON_Duplicate(value, true);
    if (!copy)
        return member;
    char *key = member->string;
    member->string = copy->string;
    copy->string = key;
    cJSON_ReplaceItemViaPointer(block, member, copy);
    return copy;
}

static const Compiled *compile(Reader *reader, const Json *json, const char *text) {
    Script *script = reader->script;
    const uintptr_t key[] = {
        (uintptr_t)text, reader->repeat_depth ? (uintptr_t)reader->repeats[reader->repeat_depth - 1].item : 0,
        (uintptr_t)reader->repeat_depth, reader->spatial};
    int *index = table_slot(&script->compiled_at, key, sizeof key);
    if (*index != TABLE_ABSENT)
        return &script->compiled.items[*index];
    *index = (int)script->compiled.count;

    script->names.count = FIRST_VAR + script->vars.count;
    for (int i = 0; i < reader->repeat_depth; i++) {
        ARRAY_PUSH(script->names, reader->repeats[i].index_name);
        ARRAY_PUSH(script->names, reader->repeats[i].count_name);
    }
    static const char *const COORDINATES[] = {"x", "y", "z"};
    for (size_t i = 0; reader->spatial && i < COUNT_OF(COORDINATES); i++)
        ARRAY_PUSH(script->names, COORDINATES[i]);
    // Characters count from the start of the string, and an expression inside a name ends at its bracket.
    const char *whole = json->valuestring, *ending = text == whole ? "" : "]";
    size_t end = (size_t)(text - whole) + 1;
    Compiled compiled = {0};
    Error error;
    if (!expression_compile_part(whole, &end, (ExpressionNames){script->names.items, script->names.count},
                                 &reader->scene->arena, &compiled.expression, &error)) {
        report_format(reader->report, json, "%s", error.message);
    } else if (whole[end] != *ending) {
        report_format(reader->report, json, "at character %zu: expected an operator or %s", end + 1,
                      *ending ? "\"]\"" : "the end");
    } else {
        int *sources = memory_zeroed(compiled.expression.count, sizeof *sources);
        compiled.count = expression_gather(&compiled.expression, sources);
        compiled.sources = arena_copy(&reader->scene->arena, sources, compiled.count * sizeof *sources);
        free(sources);
        // By the text rather than its place, so that editing the rest of the file leaves the dice alone.
        const size_t length = end - (size_t)(text - whole);
        const int occurrence = ++*table_slot(&script->texts, text, length);
        compiled.seed = hash_combine(hash_bytes(text, length), (uint64_t)occurrence);
        if (strstr(text, "random"))
            fingerprint_note(reader->scene, json, compiled.seed);
    }
    ARRAY_PUSH(script->compiled, compiled);
    return &script->compiled.items[script->compiled.count - 1];
}

static void report_var_loop(Reader *reader, int index) {
    const Script *script = reader->script;
    Text loop = {0};
    for (size_t i = 0; i < script->reading.count; i++)
        if (loop.length || script->reading.items[i] == index)
            text_printf(&loop, "%.100s -> ", script->vars.items[script->reading.items[i]].source->string);
    const Json *source = script->vars.items[index].source;
    report_format(reader->report, source, "vars form a loop, %s%s; give one of them a value",
                  text_string(&loop), source->string);
    text_free(&loop);
}

static bool work_out(Reader *reader, Var *var) {
    static const Param NUMBER = {.kind = PARAM_NUMBER};
    Arena *arena = &reader->scene->arena;
    if (is_expression(var->source)) {
        Formula formula = {0};
        bool changes;
        if (!script_bind(reader, var->source, var->source->valuestring, &formula, &changes))
            return false;
        formula_sample_freely(&formula, 0, &var->input.constant);
        if (changes)
            var->input = (FormulaInput){formula_sample_freely, formula_keep(&formula, arena)};
        var->steps = changes ? reader->script->steps : 0;
        return true;
    }
    var->input.constant = cJSON_IsTrue(var->source);
    Target target = {.values = (char *)&var->input.constant};
    const bool sound = cJSON_IsBool(var->source) || read_numbers(reader, &NUMBER, var->source, &target, 0);
    if (target.tracks.count)
        var->input = (FormulaInput){target.tracks.items[0].sample, target.tracks.items[0].source};
    free(target.tracks.items);
    return sound;
}

static bool is_numeric(const Json *json) {
    return cJSON_IsNumber(json) || cJSON_IsBool(json) || is_expression(json) || json_member(json, "keys");
}

// A var is read when it is first needed, outside all repeats.
static bool read_var(Reader *reader, int index, const Json *user) {
    Script *script = reader->script;
    Var *var = &script->vars.items[index];
    var->used = true;
    const Json *value = script_substitute(reader, var->source);
    if (!is_numeric(value))
        return report_add(reader->report, user, "the var \"%s\" is %s, so it can only stand alone: \"=%s\"",
                          var->source->string, json_kind_name(value), var->source->string);
    if (var->state == READING)
        report_var_loop(reader, index);
    if (var->state != UNREAD)
        return var->state == READ;
    if (script->reading.count == MOST_VAR_DEPTH)
        return reader_give_up(reader, var->source, "vars that each need the next", MOST_VAR_DEPTH);
    const int depth = reader->repeat_depth;
    const unsigned indices_used = reader->indices_used;
    Repeat repeats[REPEAT_MAX_DEPTH];
    memcpy(repeats, reader->repeats, sizeof repeats);
    const bool spatial = reader->spatial;
    reader->repeat_depth = 0;
    reader->spatial = false;
    var->state = READING;
    ARRAY_PUSH(script->reading, index);
    var->state = work_out(reader, var) ? READ : FAULTY;
    script->reading.count--;
    memcpy(reader->repeats, repeats, sizeof repeats);
    reader->repeat_depth = depth;
    reader->spatial = spatial;
    reader->indices_used = indices_used;
    return var->state == READ;
}

static double roll_dice(Reader *reader, uint64_t seed) {
    for (int i = 0; i < reader->repeat_depth; i++)
        seed = hash_combine(seed, (uint64_t)reader->repeats[i].index);
    reader->indices_used |= (1U << reader->repeat_depth) - 1;
    return hash_unit(seed);
}

static FormulaInput bind_input(Reader *reader, int source, uint64_t seed) {
    const int first_repeat = FIRST_VAR + (int)reader->script->vars.count;
    if (source == EXPRESSION_DICE)
        return (FormulaInput){.constant = roll_dice(reader, seed)};
    if (source < FIRST_VAR)
        return (FormulaInput){source == NAME_TIME ? formula_time : formula_frame, reader->fps};
    if (source < first_repeat)
        return reader->script->vars.items[source - FIRST_VAR].input;
    const int level = (source - first_repeat) / 2;
    if (level >= reader->repeat_depth)
        return (FormulaInput){.axis = 1 + source - first_repeat - 2 * reader->repeat_depth};
    // The count of an inner repeat may depend on an outer index, so it counts as varying too.
    reader->indices_used |= 1U << level;
    return (FormulaInput){.constant = (source - first_repeat) % 2 ? reader->repeats[level].count
                                                                  : reader->repeats[level].index};
}

bool script_bind(Reader *reader, const Json *json, const char *text, Formula *formula, bool *changes) {
    if (!reader->script)
        script_open(reader, NULL);
    Script *script = reader->script;
    const Compiled compiled = *compile(reader, json, text);
    if (!compiled.sources)
        return false;
    if (compiled.count > FORMULA_MAX_INPUTS)
        return report_add(reader->report, json, "uses more than %d names and calls of random(); shorten it",
                          FORMULA_MAX_INPUTS);
    size_t steps = compiled.expression.count;
    for (size_t i = 0; i < compiled.count; i++) {
        const int var = compiled.sources[i] - FIRST_VAR;
        if (var < 0 || var >= (int)script->vars.count)
            continue;
        if (!read_var(reader, var, json))
            return false;
        steps += script->vars.items[var].steps;
    }
    if (steps > MOST_STEPS)
        return report_add(reader->report, json,
                          "with its vars and theirs, it passes the limit of %d operations; shorten it",
                          MOST_STEPS);
    script->steps = steps;
    *changes = false;
    for (size_t i = 0; i < compiled.count; i++) {
        script->inputs[i] = bind_input(reader, compiled.sources[i], hash_combine(compiled.seed, i));
        *changes |= script->inputs[i].sample != NULL;
    }
    reader->uses_time |= *changes && !reader->spatial;
    formula->expression = compiled.expression;
    formula->inputs = script->inputs;
    formula->input_count = (int)compiled.count;
    return true;
}

const char *script_fill_in(Reader *reader, const Json *json) {
    const char *rest = cJSON_GetStringValue(json), *result = NULL;
    if (!rest || !strstr(rest, "[="))
        return rest;
    Text text = {0};
    bool sound = true;
    for (const char *open; sound && (open = strstr(rest, "[="));) {
        Formula formula = {0};
        bool changes;
        double number;
        sound = script_bind(reader, json, open + 1, &formula, &changes) &&
                (!changes || report_add(reader->report, json, "a name cannot change with time; leave out t"));
        if (!sound)
            break;
        formula_sample_freely(&formula, 0, &number);
        text_append(&text, rest, (size_t)(open - rest));
        text_printf(&text, "[%.10g", number + 0.0);
        rest = strchr(open, ']');
    }
    if (sound) {
        text_add(&text, rest);
        result = arena_string(&reader->scene->arena, text.bytes);
    }
    text_free(&text);
    return result;
}

void script_add_indices(const Reader *reader, Text *text) {
    for (int i = 0; i < reader->repeat_depth; i++)
        text_printf(text, "%s%s = %d%s", i ? ", " : " (with ", reader->repeats[i].index_name,
                    reader->repeats[i].index, i + 1 == reader->repeat_depth ? ")" : "");
}

static void report_stray_var(Reader *reader, const Var *stray) {
    Choices choices = {.guess.typed = stray->source->string};
    for (const Var *var = reader->script->vars.items; var < stray; var++)
        choices_offer(&choices, var->source->string);
    choices_report(&choices, reader, stray->source, choices.all.length ? "choose from" : "it has none",
                   "the scene has no such var");
}

void script_check_vars(Reader *reader, size_t declared) {
    const Script *script = reader->script;
    const Json *vars = json_member(reader->scene->document.root, "vars");
    const Json *first_added = cJSON_GetArrayItem(vars, (int)declared);
    for (size_t i = 0; i < script->vars.count && !reader->exhausted; i++) {
        Var *var = &script->vars.items[i];
        const bool used = var->used;
        if (is_expression(var->source) && is_expression(script_substitute(reader, var->source)))
            read_var(reader, (int)i, var->source);
        var->used = used;
    }
    bool added = false;
    for (size_t i = 0; i < script->vars.count && !reader->report->count; i++) {
        added |= script->vars.items[i].source == first_added;
        if (added && !script->vars.items[i].used)
            report_stray_var(reader, &script->vars.items[i]);
    }
}
