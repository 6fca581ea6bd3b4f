#include "import/mtl.h"

#include "import/companion.h"
#include "import/reading.h"
#include "import/scanner.h"

// The statements of one material. NaN is absent.
typedef struct Draft {
    ModelMaterial material;
    Vec3 diffuse, specular, filter;
    double shininess, roughness, dissolve, transparency, ior, illum;
} Draft;

typedef struct MtlReader {
    Scanner scanner;
    const char *path;
    Model *model;
    Draft draft; // with no name before the first "newmtl"
} MtlReader;

static const struct {
    const char *factor, *map;
    CoatKind kind;
} COATS[] = {{NULL, "map_Kd", COAT_COLOR},     {NULL, "map_d", COAT_OPACITY},
             {NULL, "map_Pr", COAT_ROUGHNESS}, {"Pm", "map_Pm", COAT_METALLIC},
             {"Ke", "map_Ke", COAT_EMISSION},  {"Ps", "map_Ps", COAT_SHEEN},
             {"Pc", NULL, COAT_CLEARCOAT},     {"Pcr", NULL, COAT_CLEARCOAT_ROUGHNESS},
             {NULL, "norm", COAT_NORMAL_MAP},  {NULL, "map_Kn", COAT_NORMAL_MAP},
             {NULL, "bump", COAT_BUMP},        {NULL, "map_bump", COAT_BUMP}};

int mtl_add_picture(Model *model, const char *from, const char *written) {
    Text path = {0};
    size_t index = 0;
    const bool found = companion_find(from, written, &path);
    while (found && index < model->images.count && strcmp(model->images.items[index].name, path.bytes) != 0)
        index++;
    if (!found)
        model_warn(model, "cannot find the picture \"%.300s\", so it is left out", text_string(&path));
    else if (index == model->images.count)
        ARRAY_PUSH(model->images, (ModelImage){arena_string(&model->arena, path.bytes)});
    text_free(&path);
    return found ? (int)index : MODEL_NONE;
}

// Takes up to `most` numbers, and returns how many.
static int take_numbers(Scanner *scanner, double *numbers, int most) {
    for (int count = 0; count < most; count++) {
        Scanner ahead = *scanner;
        double number;
        Error unused;
        if (!scanner_number(&ahead, &number, &unused) || fabs(number) > PARAM_LARGEST)
            return count;
        numbers[count] = number;
        *scanner = ahead;
    }
    return most;
}

// One number stands for all three. Spectra are passed over.
static bool read_color(Scanner *scanner, Vec3 *color, Error *error) {
    Scanner ahead = *scanner;
    const Word word = scanner_word(&ahead);
    if (word_is(word, "spectral"))
        return true;
    if (word_is(word, "xyz") || word_is(word, "-halo"))
        *scanner = ahead;
    double numbers[3];
    const int count = take_numbers(scanner, numbers, 3);
    if (count == 0 || count == 2 || (count == 1 && scanner_has_more(scanner)))
        return scanner_unexpected(scanner, "a finite number", error);
    *color =
        vec3_max(count == 3 ? (Vec3){numbers[0], numbers[1], numbers[2]} : vec3_all(numbers[0]), vec3_all(0));
    return true;
}

static void read_options(Scanner *scanner, Coat *coat, double *strength) {
    static const char *const WITH_A_WORD[] = {"-blendu",  "-blendv", "-cc",         "-clamp",
                                              "-imfchan", "-type",   "-colorspace", NULL};
    static const char *const WITH_NUMBERS[] = {"-bm", "-boost", "-mm", "-o", "-s", "-t", "-texres", NULL};
    for (Scanner ahead = *scanner;; *scanner = ahead) {
        const Word option = scanner_word(&ahead);
        const double usual = word_is(option, "-o") ? 0 : 1;
        double numbers[] = {usual, usual, usual};
        Word value = {""};
        if (word_among(option, WITH_A_WORD))
            value = scanner_word(&ahead);
        else if (word_among(option, WITH_NUMBERS))
            take_numbers(&ahead, numbers, 3);
        else
            return;
        if (word_is(option, "-o") || word_is(option, "-s"))
            *(word_is(option, "-o") ? &coat->offset : &coat->tiling) = (Vec2){numbers[0], numbers[1]};
        if (word_is(option, "-bm"))
            *strength = numbers[0];
        if (word_is(option, "-clamp") && word_is(value, "on"))
            coat->wrap_u = coat->wrap_v = "clamp";
        if (word_is(option, "-imfchan"))
            coat->channel = word_is(value, "r")   ? "red"
                            : word_is(value, "g") ? "green"
                            : word_is(value, "b") ? "blue"
                            : word_is(value, "m") ? "alpha"
                                                  : "auto";
    }
}

static void read_map(MtlReader *reader, CoatKind kind) {
    Coat *coat = &reader->draft.material.coats[kind];
    double strength = 1;
    read_options(&reader->scanner, coat, &strength);
    if (kind == COAT_BUMP || kind == COAT_NORMAL_MAP)
        coat->factor = vec3_all(strength);
    const Word written = scanner_phrase(&reader->scanner, "");
    Text name = {0};
    text_append(&name, written.start, written.length);
    if (name.length)
        coat->image = mtl_add_picture(reader->model, reader->path, name.bytes);
    text_free(&name);
}

static void finish_material(MtlReader *reader) {
    const Draft *draft = &reader->draft;
    ModelMaterial material = draft->material;
    if (!material.name)
        return;
    Coat *coats = material.coats;
    // Exporters write Kd beside map_Kd for programs that show no pictures, so it does not tint them.
    coats[COAT_COLOR].factor = draft->diffuse;
    // A Blinn-Phong lobe of exponent n is as wide as a microfacet one with alpha^2 = 2 / (n + 2).
    coats[COAT_ROUGHNESS].factor =
        vec3_all(scalar_or(draft->roughness, sqrt(sqrt(2 / (scalar_or(draft->shininess, 0) + 2)))));
    const bool modern = !isnan(draft->roughness) || coats[COAT_ROUGHNESS].image != MODEL_NONE;
    coats[COAT_SPECULAR_STRENGTH].factor = vec3_all(modern             ? 1
                                                    : draft->illum < 2 ? 0
                                                                       : 2 * vec3_largest(draft->specular));
    coats[COAT_OPACITY].factor = vec3_all(scalar_or(draft->dissolve, 1 - scalar_or(draft->transparency, 0)));
    material.ior = draft->ior > 1 ? scalar_min(draft->ior, 10) : 1.5;
    const bool clear = coats[COAT_OPACITY].factor.x < 1, refracts = draft->illum == 6 || draft->illum == 7;
    if (refracts && (clear || !isnan(draft->filter.x) || draft->ior > 1)) {
        coats[COAT_TRANSMISSION].factor = coats[COAT_SPECULAR_STRENGTH].factor = coats[COAT_OPACITY].factor =
            vec3_all(1);
        coats[COAT_COLOR].factor = vec3_largest(draft->filter) > 0.5 ? draft->filter : vec3_all(1);
    } else if ((draft->illum == 3 || draft->illum == 5) && !modern &&
               vec3_largest(draft->specular) > 4 * vec3_largest(draft->diffuse)) {
        coats[COAT_METALLIC].factor = vec3_all(1);
        coats[COAT_COLOR].factor = draft->specular;
    }
    for (int kind = 0; kind < COAT_COUNT; kind++) {
        if (kind == COAT_BUMP || kind == COAT_NORMAL_MAP)
            continue;
        if (coats[kind].image != MODEL_NONE &&
            (kind != COAT_EMISSION || vec3_largest(coats[kind].factor) == 0))
            coats[kind].factor = vec3_all(1);
        coats[kind].factor = vec3_clamp(coats[kind].factor, 0, kind == COAT_EMISSION ? PARAM_LARGEST : 1);
    }
    ARRAY_PUSH(reader->model->materials, material);
}

static bool start_material(MtlReader *reader, Error *error) {
    finish_material(reader);
    if (reader->model->materials.count >= MODEL_MAX_NODES)
        return error_input(error, "more than the limit of %d materials", MODEL_MAX_NODES);
    const Word name = scanner_phrase(&reader->scanner, "");
    const char *kept = arena_substring(&reader->model->arena, name.start, name.length);
    reader->draft = (Draft){
        model_material(kept), vec3_all(0.8), vec3_all(0), vec3_all(NAN), NAN, NAN, NAN, NAN, NAN, NAN};
    return true;
}

// Programs add statements of their own, so unknown ones are passed over.
static bool read_statement(MtlReader *reader, Error *error) {
    Draft *draft = &reader->draft;
    const struct {
        const char *word;
        Vec3 *color;
        double *number;
    } values[] = {{"Kd", &draft->diffuse},
                  {"Ks", &draft->specular},
                  {"Tf", &draft->filter},
                  {"Ns", NULL, &draft->shininess},
                  {"Pr", NULL, &draft->roughness},
                  {"d", NULL, &draft->dissolve},
                  {"Tr", NULL, &draft->transparency},
                  {"Ni", NULL, &draft->ior},
                  {"illum", NULL, &draft->illum}};
    const Word keyword = scanner_word(&reader->scanner);
    if (word_is_like(keyword, "newmtl"))
        return start_material(reader, error);
    for (size_t i = 0; draft->material.name && i < COUNT_OF(values); i++) {
        if (!word_is_like(keyword, values[i].word))
            continue;
        Vec3 number = vec3_all(NAN);
        if (!read_color(&reader->scanner, values[i].color ? values[i].color : &number, error))
            return false;
        if (values[i].number)
            *values[i].number = number.x;
    }
    for (size_t i = 0; draft->material.name && i < COUNT_OF(COATS); i++) {
        if (COATS[i].factor && word_is_like(keyword, COATS[i].factor))
            return read_color(&reader->scanner, &draft->material.coats[COATS[i].kind].factor, error);
        if (COATS[i].map && word_is_like(keyword, COATS[i].map))
            read_map(reader, COATS[i].kind);
    }
    return true;
}

bool mtl_parse(const Text *content, const char *path, Model *model, Error *error) {
    MtlReader reader = {scanner_start(content), path, model};
    reader.scanner.hash_comments = true;
    for (; scanner_find_content(&reader.scanner); scanner_next_line(&reader.scanner)) {
        if (!read_statement(&reader, error)) {
            error_prefix(error, "%s:%zu: ", path, reader.scanner.line);
            return false;
        }
    }
    finish_material(&reader);
    return true;
}
