#include "cli/options.h"

#include "base/file.h"
#include "image/encode.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static const double USUAL_CHECKPOINT_SECONDS = 60;

static void add_override(Options *options, Flag flag, const char *typed, const char *path,
                         const char *value) {
    const char *option =
        arena_printf(&options->strings, "%s%s%.100s", FLAGS[flag].name, FLAGS[flag].value ? " " : "", typed);
    ARRAY_PUSH(options->overrides, (Override){option, path, value});
}

static bool apply_crop(Options *options, const char *value, Error *error) {
    if (!*value || value[strspn(value, "0123456789, ")])
        return error_input(error, "--crop %s: write x, y, width and height like 100,50,320,240", value);
    add_override(options, FLAG_CROP, value, "image.crop", arena_printf(&options->strings, "[%s]", value));
    return true;
}

// As one word.
static void keep_flag(Options *options, Words *words, Flag flag, const char *value) {
    ARRAY_PUSH(*words, arena_printf(&options->strings, "%s%s%s", FLAGS[flag].name,
                                    FLAGS[flag].value ? "=" : "", value));
}

static bool change_scene(Options *options, Flag flag, const char *value, Error *error) {
    static const char *const KEYS[FLAG_COUNT] = {[FLAG_QUALITY] = "render.quality",
                                                 [FLAG_SPP] = "render.spp",
                                                 [FLAG_SEED] = "render.seed",
                                                 [FLAG_TIME_LIMIT] = "render.time_limit"};
    const size_t digits = strspn(value, "0123456789");
    const char *equals = strchr(value, '=');
    keep_flag(options, &options->scene_flags, flag, value);
    if (flag == FLAG_CROP)
        return apply_crop(options, value, error);
    if (flag == FLAG_SIZE) {
        if (!digits || (value[digits] != 'x' && value[digits] != 'X') || !value[digits + 1])
            return error_input(error, "--size %s: write the width and height like 1280x720", value);
        add_override(options, flag, value, "image.width", arena_substring(&options->strings, value, digits));
        add_override(options, flag, value, "image.height", value + digits + 1);
    } else if (flag == FLAG_SET) {
        if (!equals)
            return error_input(error, "--set %s: write a key path and a value, such as render.spp=16", value);
        add_override(options, flag, value,
                     arena_substring(&options->strings, value, (size_t)(equals - value)), equals + 1);
    } else if (flag == FLAG_PREVIEW) {
        add_override(options, flag, value, "render.integrator", "preview");
    } else {
        add_override(options, flag, value, KEYS[flag], value);
    }
    return true;
}

static bool parse_count(Flag flag, const char *value, int most, int *count, Error *error) {
    const long number = value[strspn(value, "0123456789")] ? 0 : strtol(value, NULL, 10);
    if (number < 1 || number > most)
        return error_input(error, "%s %s: give a whole number from 1 to %d", FLAGS[flag].name, value, most);
    *count = (int)number;
    return true;
}

static bool parse_shard(const char *value, Shard *shard, Error *error) {
    char *end = NULL;
    const long index = strtol(value, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || count < 1 || count > INT_MAX)
        return error_input(error, "--shard %s: write which of how many, like 3/8", value);
    if (index < 1 || index > count)
        return error_input(error, "--shard %s: shards count from 1; write 1/%ld to %ld/%ld", value, count,
                           count, count);
    *shard = (Shard){(int)index, (int)count};
    return true;
}

static bool parse_checkpoint(const char *value, double *seconds, Error *error) {
    char *end = NULL;
    *seconds = strtod(value, &end);
    return (end != value && !*end && *seconds >= 0 && isfinite(*seconds)) ||
           error_input(error, "--checkpoint %s: give a number of seconds, or 0 for never", value);
}

static bool parse_progress(const char *value, ProgressStyle *style, Error *error) {
    static const char *const NAMES[] = {
        [PROGRESS_BAR] = "bar", [PROGRESS_LINES] = "lines", [PROGRESS_JSON] = "json"};
    for (ProgressStyle one = PROGRESS_BAR; one <= PROGRESS_JSON; one++) {
        if (strcasecmp(value, NAMES[one]) == 0) {
            *style = one;
            return true;
        }
    }
    return error_input(error, "--progress %s: choose bar, lines or json", value);
}

static bool take_path(Flag flag, const char *value, const char **path, Error *error) {
    const char *name = FLAGS[flag].letter ? FLAGS[flag].letter : FLAGS[flag].name;
    if (*value == '-')
        return error_input(error, "%s %s: frames go to files; for a name that starts with a dash, write ./%s",
                           name, value, value);
    *path = value;
    return *value || flag == FLAG_SHEET || error_input(error, "%s: name a folder or a file", name);
}

// One word each, so that none can be taken for the script's name.
static bool pass_to_sbatch(Options *options, const char *option, Error *error) {
    ARRAY_PUSH(options->sbatch, option);
    return *option == '-' ||
           error_input(error, "\"%s\" is no option of sbatch; write each like --qos=low", option);
}

static bool apply(Options *options, Flag flag, const char *value, Error *error) {
    bool *const switches[FLAG_COUNT] = {
        [FLAG_RESUME] = &options->resume,  [FLAG_QUIET] = &options->quiet,
        [FLAG_STATS] = &options->stats,    [FLAG_ESTIMATE] = &options->estimate,
        [FLAG_POINTS] = &options->points,  [FLAG_MARKDOWN] = &options->markdown,
        [FLAG_DRY_RUN] = &options->dry_run};
    const char **const paths[FLAG_COUNT] = {[FLAG_OUTPUT] = &options->output,
                                            [FLAG_SHEET] = &options->sheet,
                                            [FLAG_CACHE] = &options->cache,
                                            [FLAG_VIDEO] = &options->video};
    if (flag >= FLAG_QUALITY && flag <= FLAG_SET)
        return change_scene(options, flag, value, error);
    if (paths[flag])
        return take_path(flag, value, paths[flag], error);
    if (flag == FLAG_SHARD)
        return parse_shard(value, &options->shard, error);
    if (flag == FLAG_CHECKPOINT)
        return parse_checkpoint(value, &options->checkpoint_seconds, error);
    if (flag == FLAG_THREADS)
        return parse_count(flag, value, POOL_MAX_THREADS, &options->threads, error);
    if (flag == FLAG_TASKS)
        return parse_count(flag, value, OPTIONS_MAX_TASKS, &options->tasks, error);
    if (flag == FLAG_PROGRESS)
        return parse_progress(value, &options->progress, error);
    if (flag == FLAG_SBATCH)
        return pass_to_sbatch(options, value, error);
    if (flag == FLAG_FRAMES)
        options->frames = value;
    else if (switches[flag])
        *switches[flag] = true;
    else
        keep_flag(options, &options->sbatch, flag, value);
    return true;
}

static bool reject_flag(const Options *options, const char *name, Error *error) {
    static const struct {
        const char *word;
        Flag flag;
    } SYNONYMS[] = {{"samples", FLAG_SPP},       {"width", FLAG_SIZE},   {"height", FLAG_SIZE},
                    {"resolution", FLAG_SIZE},   {"jobs", FLAG_THREADS}, {"j", FLAG_THREADS},
                    {"start", FLAG_FRAMES},      {"end", FLAG_FRAMES},   {"continue", FLAG_RESUME},
                    {"timeout", FLAG_TIME_LIMIT}};
    Guess guess = {.typed = name + strspn(name, "-")};
    guess_offer(&guess, "help");
    guess_offer(&guess, "version");
    for (size_t i = 0; i < FLAG_COUNT; i++)
        guess_offer(&guess, FLAGS[i].name + strlen("--"));
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        guess_offer_synonym(&guess, FLAGS[SYNONYMS[i].flag].name + strlen("--"), SYNONYMS[i].word);
    if (options->command == COMMAND_SUBMIT)
        return error_input(error, "unknown option %s; if it is for sbatch, write --sbatch %s=VALUE", name,
                           name);
    if (guess.best)
        return error_input(error, "unknown option %s; did you mean --%s?", name, guess.best);
    if (name[1] == 'o')
        return error_input(error, "unknown option %s; put a space after -o", name);
    return error_input(error, "unknown option %s; \"animrender --help\" lists them", name);
}

// Takes "--flag value" or "--flag=value", and moves *index past a separate value.
static bool parse_flag(Options *options, int count, char *const *arguments, int *index, uint64_t *seen,
                       Error *error) {
    const char *argument = arguments[*index], *equals = strchr(argument, '=');
    const char *name =
        equals ? arena_substring(&options->strings, argument, (size_t)(equals - argument)) : argument;
    for (size_t flag = 0; flag < FLAG_COUNT; flag++) {
        if (strcmp(name, FLAGS[flag].name) != 0 &&
            !(FLAGS[flag].letter && strcmp(name, FLAGS[flag].letter) == 0))
            continue;
        *seen |= (uint64_t)1 << flag;
        if (!FLAGS[flag].value)
            return equals ? error_input(error, "%s takes no value", name)
                          : apply(options, (Flag)flag, "", error);
        ImageFormat format;
        if (flag == FLAG_SHEET && !equals &&
            (*index + 1 == count || !image_format_of(arguments[*index + 1], &format, &(Error){0})))
            return apply(options, FLAG_SHEET, "", error);
        if (!equals &&
            (++*index == count || (flag != FLAG_SBATCH && strncmp(arguments[*index], "--", 2) == 0)))
            return error_input(error, "%s needs a value: %s %s", name, name, FLAGS[flag].value);
        return apply(options, (Flag)flag, equals ? equals + 1 : arguments[*index], error);
    }
    return reject_flag(options, name, error);
}

static bool find_command(const char *word, Command *command) {
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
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
    for (size_t i = 0; i < COMMAND_COUNT; i++)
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
    if (options->subject && options->command == COMMAND_SUBMIT && *word == '-')
        return pass_to_sbatch(options, word, error);
    if (options->subject || (options->command >= COMMAND_SCHEMA && options->command < COMMAND_HELP))
        return reject_extra_word(options, word, error);
    options->subject = word;
    return !first || check_first_word(word, error);
}

static bool overrides_key(const Options *options, const char *path) {
    for (size_t i = 0; i < options->overrides.count; i++)
        if (strcmp(options->overrides.items[i].path, path) == 0)
            return true;
    return false;
}

// Whether the command has all that it needs, and nothing that it cannot use. `seen` has a bit for each flag.
static bool check_command(const Options *options, uint64_t seen, Error *error) {
    for (size_t flag = 0; flag < FLAG_COUNT; flag++)
        if (seen >> flag & 1 && !(FLAGS[flag].commands >> options->command & 1))
            return error_input(error, "%s does not apply to %s; remove it", FLAGS[flag].name,
                               COMMANDS[options->command].name);
    if (options->markdown && options->subject)
        return error_input(error, "--markdown prints the whole reference; remove it, or \"%s\"",
                           options->subject);
    if (!options->subject && ON_SCENES >> options->command & 1)
        return error_input(
            error,
            "name a scene, as in \"animrender scene.json -o frames/\"; \"animrender --help\" says more");
    if (!options->subject && options->command == COMMAND_ENCODE)
        return error_input(error, "name the frames, as in \"animrender encode frames/ -o film.mp4\"");
    if (!options->cache && options->command == COMMAND_BAKE)
        return error_input(
            error, "name a folder for the result, as in \"animrender bake scene.json --cache cache/\"");
    return true;
}

bool options_parse(Options *options, int count, char *const *arguments, Error *error) {
    options->shard = (Shard){1, 1};
    options->checkpoint_seconds = USUAL_CHECKPOINT_SECONDS;
    uint64_t seen = 0;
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
    if (seen >> FLAG_PREVIEW & 1 && !overrides_key(options, "render.spp"))
        add_override(options, FLAG_PREVIEW, "", "render.spp", "1");
    return check_command(options, seen, error);
}

void options_quote(Text *text, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    const bool plain = *word && !word[strspn(word, PLAIN)];
    text_add(text, plain ? " " : " '");
    for (; *word; word++)
        text_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(text, plain ? "" : "'");
}

void options_free(Options *options) {
    free(options->overrides.items);
    free((void *)options->scene_flags.items);
    free((void *)options->sbatch.items);
    arena_free(&options->strings);
}
