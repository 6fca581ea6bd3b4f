#include "cli/options.h"

#include "base/file.h"
#include "base/pool.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *usage, *help;
} COMMANDS[] = {
    [COMMAND_RENDER] = {"render", "SCENE [-o OUTPUT]", "render the frames"},
    [COMMAND_CHECK] = {"check", "check SCENE", "report every mistake, and render nothing"},
    [COMMAND_INSPECT] = {"inspect", "inspect SCENE", "print a line of JSON for each frame"},
    [COMMAND_DESCRIBE] = {"describe", "describe [NAME]", "list the keys of a type, such as sphere"},
    [COMMAND_SCHEMA] = {"schema", "schema", "print the JSON Schema, for editors"},
    [COMMAND_HELP] = {"help", "--help", "print this"},
    [COMMAND_VERSION] = {"version", "--version", "print the version"},
};

typedef enum {
    FLAG_OUTPUT,
    FLAG_FRAMES,
    FLAG_QUALITY,
    FLAG_SPP,
    FLAG_SIZE,
    FLAG_CROP,
    FLAG_PREVIEW,
    FLAG_SEED,
    FLAG_SET,
    FLAG_THREADS,
    FLAG_QUIET,
    FLAG_POINTS,
    FLAG_MARKDOWN
} Flag;

#define ON(command) (1U << COMMAND_##command)
#define ON_SCENES (ON(RENDER) | ON(CHECK) | ON(INSPECT))

static const struct {
    const char *name, *letter, *value;
    unsigned commands;
    const char *help;
} FLAGS[] = {
    [FLAG_OUTPUT] = {"--output", "-o", "OUTPUT", ON(RENDER),
                     "frames/ (default: output/), 'shot_%04d.jpg' or still.png; also .exr, .hdr, .pfm"},
    [FLAG_FRAMES] = {"--frames", NULL, "LIST", ON_SCENES, "12, 0-99, 50-, 0-99:4 or 1,5,9-12 (default: all)"},
    [FLAG_QUALITY] = {"--quality", NULL, "NAME", ON_SCENES, "draft, good (the default), final or unbiased"},
    [FLAG_SPP] = {"--spp", NULL, "N", ON_SCENES, "the most samples per pixel"},
    [FLAG_SIZE] = {"--size", NULL, "WxH", ON_SCENES, "of the picture, in pixels"},
    [FLAG_CROP] = {"--crop", NULL, "X,Y,W,H", ON_SCENES, "render only this part, counted from the top left"},
    [FLAG_PREVIEW] = {"--preview", NULL, NULL, ON_SCENES, "draw quickly, with simple shading"},
    [FLAG_SEED] = {"--seed", NULL, "N", ON_SCENES, "chooses the noise"},
    [FLAG_SET] = {"--set", NULL, "KEY=VALUE", ON_SCENES,
                  "change any key of the scene, as in render.max_bounces=4"},
    [FLAG_THREADS] = {"--threads", NULL, "N", ON_SCENES, "(default: the cores that this process may use)"},
    [FLAG_QUIET] = {"--quiet", "-q", NULL, ON_SCENES, "print only warnings and errors"},
    [FLAG_POINTS] = {"--points", NULL, NULL, ON(INSPECT), "inspect: list the vertices of meshes"},
    [FLAG_MARKDOWN] = {"--markdown", NULL, NULL, ON(DESCRIBE), "describe: print the whole reference"},
};

void options_help(Text *text) {
    text_add(text, "animrender turns a JSON scene into path-traced frames.\n\nUsage:\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        text_printf(text, "  animrender %-19s %s\n", COMMANDS[i].usage, COMMANDS[i].help);
    text_add(text, "\nOptions:\n");
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        text_printf(text, "  %2s%c %-10s %-9s  %s\n", FLAGS[i].letter ? FLAGS[i].letter : "",
                    FLAGS[i].letter ? ',' : ' ', FLAGS[i].name, FLAGS[i].value ? FLAGS[i].value : "",
                    FLAGS[i].help);
    text_add(text, "\nA SCENE of - is read from standard input.\nExit status: 0 done, 1 a failure while "
                   "running, 2 a mistake in the command, the scene "
                   "or a file that it names.\n");
}

static const char *keep(Options *options, const char *start, size_t length) {
    return memcpy(arena_alloc(&options->strings, length + 1, 1), start, length);
}

static void add_override(Options *options, Flag flag, const char *typed, const char *path,
                         const char *value) {
    Text option = {0};
    text_printf(&option, "%s%s%.100s", FLAGS[flag].name, FLAGS[flag].value ? " " : "", typed);
    ARRAY_PUSH(options->overrides, (Override){arena_string(&options->strings, option.bytes), path, value});
    text_free(&option);
}

static bool apply_crop(Options *options, const char *value, Error *error) {
    if (!*value || value[strspn(value, "0123456789, ")])
        return error_input(error, "--crop %s: write x, y, width and height like 100,50,320,240", value);
    Text list = {0};
    text_printf(&list, "[%s]", value);
    add_override(options, FLAG_CROP, value, "image.crop", keep(options, list.bytes, list.length));
    text_free(&list);
    return true;
}

static bool apply(Options *options, Flag flag, const char *value, Error *error) {
    const size_t digits = strspn(value, "0123456789");
    switch (flag) {
    case FLAG_OUTPUT:
        if (*value == '-')
            return error_input(error,
                               "-o %s: frames go to files; for a name that starts with a dash, write ./%s",
                               value, value);
        options->output = value;
        break;
    case FLAG_FRAMES:
        options->frames = value;
        break;
    case FLAG_QUALITY:
        add_override(options, flag, value, "render.quality", value);
        break;
    case FLAG_SPP:
    case FLAG_SEED:
        add_override(options, flag, value, flag == FLAG_SPP ? "render.spp" : "render.seed", value);
        break;
    case FLAG_SIZE:
        if (!digits || (value[digits] != 'x' && value[digits] != 'X') || !value[digits + 1])
            return error_input(error, "--size %s: write the width and height like 1280x720", value);
        add_override(options, flag, value, "image.width", keep(options, value, digits));
        add_override(options, flag, value, "image.height", value + digits + 1);
        break;
    case FLAG_CROP:
        return apply_crop(options, value, error);
    case FLAG_PREVIEW:
        add_override(options, flag, value, "render.integrator", "preview");
        break;
    case FLAG_SET: {
        const char *equals = strchr(value, '=');
        if (!equals)
            return error_input(error, "--set %s: write a key path and a value, such as render.spp=16", value);
        add_override(options, flag, value, keep(options, value, (size_t)(equals - value)), equals + 1);
        break;
    }
    case FLAG_THREADS: {
        long threads = value[digits] ? 0 : strtol(value, NULL, 10);
        if (threads < 1 || threads > POOL_MAX_THREADS)
            return error_input(error, "--threads %s: give a whole number from 1 to %d", value,
                               POOL_MAX_THREADS);
        options->threads = (int)threads;
        break;
    }
    case FLAG_QUIET:
        options->quiet = true;
        break;
    case FLAG_POINTS:
        options->points = true;
        break;
    case FLAG_MARKDOWN:
        options->markdown = true;
        break;
    }
    return true;
}

static bool reject_flag(const char *name, Error *error) {
    static const struct {
        const char *word;
        Flag flag;
    } SYNONYMS[] = {{"samples", FLAG_SPP},     {"width", FLAG_SIZE},   {"height", FLAG_SIZE},
                    {"resolution", FLAG_SIZE}, {"jobs", FLAG_THREADS}, {"j", FLAG_THREADS},
                    {"start", FLAG_FRAMES},    {"end", FLAG_FRAMES}};
    Guess guess = {.typed = name + strspn(name, "-")};
    guess_offer(&guess, "help");
    guess_offer(&guess, "version");
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        guess_offer(&guess, FLAGS[i].name + strlen("--"));
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        guess_offer_synonym(&guess, FLAGS[SYNONYMS[i].flag].name + strlen("--"), SYNONYMS[i].word);
    if (guess.best)
        return error_input(error, "unknown option %s; did you mean --%s?", name, guess.best);
    if (name[1] == 'o')
        return error_input(error, "unknown option %s; put a space after -o", name);
    return error_input(error, "unknown option %s; \"animrender --help\" lists them", name);
}

// Takes "--flag value" or "--flag=value", and moves *index past a separate value.
static bool parse_flag(Options *options, int count, char *const *arguments, int *index, unsigned *seen,
                       Error *error) {
    const char *argument = arguments[*index], *equals = strchr(argument, '=');
    const char *name = equals ? keep(options, argument, (size_t)(equals - argument)) : argument;
    for (size_t flag = 0; flag < COUNT_OF(FLAGS); flag++) {
        if (strcmp(name, FLAGS[flag].name) != 0 &&
            !(FLAGS[flag].letter && strcmp(name, FLAGS[flag].letter) == 0))
            continue;
        *seen |= 1U << flag;
        if (!FLAGS[flag].value)
            return equals ? error_input(error, "%s takes no value", name)
                          : apply(options, (Flag)flag, "", error);
        if (!equals && (++*index == count || strncmp(arguments[*index], "--", 2) == 0))
            return error_input(error, "%s needs a value: %s %s", name, name, FLAGS[flag].value);
        return apply(options, (Flag)flag, equals ? equals + 1 : arguments[*index], error);
    }
    return reject_flag(name, error);
}

static bool find_command(const char *word, Command *command) {
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(word, COMMANDS[i].name) == 0) {
            *command = (Command)i;
            return true;
        }
    }
    return false;
}

// A first word that is no command is taken for a scene, unless no such file exists and it is nearly one.
static bool check_first_word(const char *word, Error *error) {
    Guess guess = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        guess_offer(&guess, COMMANDS[i].name);
    guess_offer_synonym(&guess, "check", "validate");
    if (!guess.best || strpbrk(word, "./") || access(word, F_OK) == 0)
        return true;
    return error_input(error, "unknown command \"%s\"; did you mean \"%s\"?", word, guess.best);
}

static bool reject_extra_word(const Options *options, const char *word, Error *error) {
    Command command;
    if (options->command == COMMAND_RENDER && find_command(word, &command))
        return error_input(error, "the command comes first; write animrender %s", COMMANDS[command].usage);
    if (options->command == COMMAND_RENDER && strcasecmp(path_extension(word), "json") != 0)
        return error_input(error, "\"%s\" is one word too many; for the output, write -o %s", word, word);
    return error_input(error, "\"%s\" is one word too many; write animrender %s", word,
                       COMMANDS[options->command].usage);
}

static bool parse_word(Options *options, const char *word, bool first, Error *error) {
    if (first && find_command(word, &options->command))
        return true;
    if (options->subject || options->command == COMMAND_SCHEMA)
        return reject_extra_word(options, word, error);
    options->subject = word;
    return !first || check_first_word(word, error);
}

bool options_parse(Options *options, int count, char *const *arguments, Error *error) {
    options->output = "output/";
    unsigned seen = 0;
    bool first_word = true, flags_end = false;
    for (int i = 1; i < count; i++) {
        const char *argument = arguments[i];
        if (flags_end || argument[0] != '-' || !argument[1]) {
            if (!parse_word(options, argument, first_word && !flags_end, error))
                return false;
            first_word = false;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0 ||
                   strcmp(argument, "--version") == 0) {
            options->command = argument[2] == 'v' ? COMMAND_VERSION : COMMAND_HELP;
            return true;
        } else if (strcmp(argument, "--") == 0) {
            flags_end = true;
        } else if (!parse_flag(options, count, arguments, &i, &seen, error)) {
            return false;
        }
    }
    for (size_t flag = 0; flag < COUNT_OF(FLAGS); flag++)
        if (seen >> flag & 1 && !(FLAGS[flag].commands >> options->command & 1))
            return error_input(error, "%s does not apply to %s; remove it", FLAGS[flag].name,
                               COMMANDS[options->command].name);
    if (seen >> FLAG_PREVIEW & 1 && !(seen >> FLAG_SPP & 1))
        add_override(options, FLAG_PREVIEW, "", "render.spp", "1");
    if (options->markdown && options->subject)
        return error_input(error, "--markdown prints the whole reference; remove it, or \"%s\"",
                           options->subject);
    if (!options->subject && ON_SCENES >> options->command & 1)
        return error_input(
            error,
            "name a scene, as in \"animrender scene.json -o frames/\"; \"animrender --help\" says more");
    return true;
}

void options_free(Options *options) {
    free(options->overrides.items);
    arena_free(&options->strings);
}
