#include "cli/usage.h"

#include "base/memory.h"
#include "base/version.h"

#include <string.h>

const CommandUsage COMMANDS[COMMAND_COUNT] = {
    [COMMAND_RENDER] = {"render", "SCENE [-o OUTPUT]", "render the frames, or a video"},
    [COMMAND_CHECK] = {"check", "check SCENE", "report every mistake, and render nothing"},
    [COMMAND_INSPECT] = {"inspect", "inspect SCENE", "print a line of JSON for each frame"},
    [COMMAND_BAKE] = {"bake", "bake SCENE --cache DIR", "simulate once, for renders with the same --cache"},
    [COMMAND_ENCODE] = {"encode", "encode FRAMES [-o VIDEO]", "make a video of a folder of frames"},
    [COMMAND_SUBMIT] = {"submit", "submit SCENE [-o OUTPUT]", "bake, render and encode as Slurm jobs"},
    [COMMAND_INIT] = {"init", "init [FILE]", "write a scene to start from (default: scene.json)"},
    [COMMAND_DESCRIBE] = {"describe", "describe [NAME]", "list the keys of a type, such as sphere"},
    [COMMAND_SCHEMA] = {"schema", "schema", "print the JSON Schema, for editors"},
    [COMMAND_MANUAL] = {"manual", "manual", "print the manual page, for man -l -"},
    [COMMAND_COMPLETION] = {"completion", "completion", "print the completion script for bash"},
    [COMMAND_HELP] = {"help", "--help", "print a summary of commands and options"},
    [COMMAND_VERSION] = {"version", "--version", "print the version"},
};

const FlagUsage FLAGS[FLAG_COUNT] = {
    [FLAG_OUTPUT] = {"--output", "-o", "OUTPUT", ON(RENDER) | ON(ENCODE) | ON(SUBMIT),
                     "frames/ (default: output/), 'shot_%04d.exr', still.png or film.mp4"},
    [FLAG_FRAMES] = {"--frames", NULL, "LIST", ON_SCENES | ON(ENCODE),
                     "12, 0-99, 50-, 0-99x4 or 1,5,9-12 (default: all)"},
    [FLAG_QUALITY] = {"--quality", NULL, "NAME", ON_SCENES, "draft, good (the default), final or unbiased",
                      "draft good final unbiased"},
    [FLAG_SPP] = {"--spp", NULL, "N", ON_SCENES, "the most samples per pixel"},
    [FLAG_SIZE] = {"--size", NULL, "WxH", ON_SCENES, "of the picture, in pixels",
                   "640x360 1280x720 1920x1080 3840x2160"},
    [FLAG_CROP] = {"--crop", NULL, "X,Y,W,H", ON_SCENES, "render only this part, counted from the top left"},
    [FLAG_PREVIEW] = {"--preview", NULL, NULL, ON_SCENES, "draw quickly, with simple shading"},
    [FLAG_SEED] = {"--seed", NULL, "N", ON_SCENES, "chooses the noise"},
    [FLAG_TIME_LIMIT] = {"--time-limit", NULL, "SECONDS", ON_SCENES,
                         "a frame stops taking samples after this long"},
    [FLAG_SET] = {"--set", NULL, "KEY=VALUE", ON_SCENES,
                  "change any key of the scene, as in render.max_bounces=4"},
    [FLAG_SHEET] = {"--sheet", NULL, "[FILE]", ON(RENDER) | ON(ENCODE),
                    "make a contact sheet (default: sheet.png); without -o, only that"},
    [FLAG_SHARD] = {"--shard", NULL, "I/N", ON(RENDER) | ON(CHECK) | ON(INSPECT),
                    "take every Nth frame, from the Ith: 1/8 to 8/8"},
    [FLAG_RESUME] = {"--resume", NULL, NULL, ON(RENDER) | ON(BAKE) | ON(SUBMIT),
                     "keep the frames that are whole and current"},
    [FLAG_CHECKPOINT] = {"--checkpoint", NULL, "SECONDS", ON(RENDER) | ON(SUBMIT),
                         "how often a long frame is saved (default: 60; 0: never)"},
    [FLAG_CACHE] = {"--cache", NULL, "DIR", ON_SCENES & ~ON(CHECK), "the folder that keeps the simulation"},
    [FLAG_THREADS] = {"--threads", NULL, "N", ON_SCENES, "(default: the cores that this process may use)"},
    [FLAG_QUIET] = {"--quiet", "-q", NULL, ON_SCENES | ON(ENCODE) | ON(INIT),
                    "print only warnings and errors"},
    [FLAG_PROGRESS] = {"--progress", NULL, "STYLE", ON(RENDER) | ON(BAKE) | ON(ENCODE),
                       "bar, lines or json (default: a bar on a terminal, else lines)", "bar lines json"},
    [FLAG_STATS] = {"--stats", NULL, NULL, ON(RENDER) | ON(BAKE),
                    "print the time by stage, the rays and the memory"},
    [FLAG_ESTIMATE] = {"--estimate", NULL, NULL, ON(CHECK),
                       "check: estimate time and memory from sample tiles"},
    [FLAG_POINTS] = {"--points", NULL, NULL, ON(INSPECT),
                     "inspect: list the points of meshes and simulators"},
    [FLAG_MARKDOWN] = {"--markdown", NULL, NULL, ON(DESCRIBE), "describe: print the whole reference"},
    [FLAG_VIDEO] = {"--video", NULL, "FILE", ON(SUBMIT),
                    "submit: the video, or none (default: named after the folder)"},
    [FLAG_TASKS] = {"--tasks", NULL, "N", ON(SUBMIT),
                    "submit: how many tasks share the frames (default: up to 100)"},
    [FLAG_DRY_RUN] = {"--dry-run", NULL, NULL, ON(SUBMIT), "submit: print the scripts, and submit nothing"},
    [FLAG_PARTITION] = {"--partition", "-p", "NAME", ON(SUBMIT), "submit: passed to sbatch"},
    [FLAG_TIME] = {"--time", "-t", "LIMIT", ON(SUBMIT), "submit: passed to sbatch"},
    [FLAG_ACCOUNT] = {"--account", "-A", "NAME", ON(SUBMIT), "submit: passed to sbatch"},
    [FLAG_CPUS_PER_TASK] = {"--cpus-per-task", "-c", "N", ON(SUBMIT), "submit: passed to sbatch"},
    [FLAG_MEM] = {"--mem", NULL, "SIZE", ON(SUBMIT), "submit: passed to sbatch"},
    [FLAG_SBATCH] = {"--sbatch", NULL, "OPTION", ON(SUBMIT),
                     "submit: any other, as in --sbatch --qos=low; or all after --"},
};

static const char ABOUT[] = "turns a JSON scene into path-traced frames";
static const char ON_THE_SCENE[] =
    "A SCENE is a JSON file, - for standard input, or a model such as robot.glb.";
static const char EXIT_STATUS[] =
    "0 done, 1 a failure while running, 2 a mistake in the command, the scene or a file that it names.";

static const char *or_empty(const char *string) {
    return string ? string : "";
}

void usage_help(Text *text) {
    text_printf(text, "animrender %s.\n\nUsage:\n", ABOUT);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        text_printf(text, "  animrender %-25s %s\n", COMMANDS[i].usage, COMMANDS[i].help);
    text_add(text, "\nOptions:\n");
    for (const FlagUsage *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        text_printf(text, "  %2s%c %s %-*s  %s\n", or_empty(flag->letter), flag->letter ? ',' : ' ',
                    flag->name, 19 - (int)strlen(flag->name), or_empty(flag->value), flag->help);
    text_printf(text, "\n%s\nExit status: %s\n", ON_THE_SCENE, EXIT_STATUS);
}

// A plain dash would be set as a hyphen, which cannot be pasted into a shell.
static void add_roff(Text *text, const char *request, const char *words) {
    text_printf(text, "%s\\&", request);
    for (; *words; words++) {
        if (*words == '-' || *words == '\'')
            text_add(text, *words == '-' ? "\\-" : "\\(aq");
        else
            text_append(text, words, 1);
    }
    text_add(text, "\n");
}

static void add_entry(Text *text, const char *term, const char *meaning) {
    add_roff(text, ".TP\n.B ", term);
    add_roff(text, "", meaning);
}

void usage_manual(Text *text) {
    static const char *const SECTIONS[][3] = {
        {"EXAMPLES", "animrender init && animrender scene.json -o film.mp4",
         "Writes a scene, and makes a video of it."},
        {NULL, "animrender scene.json -o frames/ --resume", "Carries on after a kill or an edit."},
        {NULL, "animrender submit scene.json -o frames/ --time 2:00:00", "Renders on a Slurm cluster."},
        {"ENVIRONMENT", "ANIMRENDER_ISA", "Forces an instruction set: baseline, avx2 or avx512."},
        {NULL, "ANIMRENDER_OIDN", "The path of the Open Image Denoise library."},
        {NULL, "TMPDIR", "Where the files for other programs go."},
        {"FILES", "PREFIX/share/animrender", "The example scenes, and the JSON Schema."},
        {NULL, "PREFIX/share/doc/animrender", "The guides, and the reference of the scene format."},
    };
    text_printf(
        text, ".TH ANIMRENDER 1 \"\" \"animrender " VERSION "\"\n.SH NAME\nanimrender \\- %s\n.SH SYNOPSIS\n",
        ABOUT);
    Text term = {0};
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        text_clear(&term);
        text_printf(&term, "animrender %s", COMMANDS[i].usage);
        add_entry(text, term.bytes, COMMANDS[i].help);
    }
    add_roff(text, ".SH DESCRIPTION\n",
             "It animates and simulates a scene, and renders its frames. A frame's bytes "
             "depend on neither the machine, the threads nor the other frames.");
    add_roff(text, "", ON_THE_SCENE);
    text_add(text, ".SH OPTIONS\n");
    for (const FlagUsage *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++) {
        text_clear(&term);
        text_printf(&term, "%s%s%s %s", or_empty(flag->letter), flag->letter ? ", " : "", flag->name,
                    or_empty(flag->value));
        add_entry(text, term.bytes, flag->help);
    }
    text_free(&term);
    add_roff(text, ".SH EXIT STATUS\n", EXIT_STATUS);
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        if (SECTIONS[i][0])
            text_printf(text, ".SH %s\n", SECTIONS[i][0]);
        add_entry(text, SECTIONS[i][1], SECTIONS[i][2]);
    }
    text_add(text, ".SH SEE ALSO\n.BR ffmpeg (1),\n.BR sbatch (1)\n");
}

static void add_flag_names(Text *text, Command command) {
    text_add(text, "words='--help");
    for (const FlagUsage *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        if (flag->commands >> command & 1)
            text_printf(text, " %s", flag->name);
    text_add(text, "' ;;\n");
}

// Where it has no words to offer, bash completes the names of files.
void usage_completion(Text *text) {
    text_add(text, "# Completion of animrender for bash.\n_animrender() {\n"
                   "    local typed=${COMP_WORDS[COMP_CWORD]} words=\n    if [[ $typed == -* ]]; then\n"
                   "        case ${COMP_WORDS[1]} in\n");
    for (Command command = COMMAND_RENDER + 1; command < COMMAND_HELP; command++) {
        text_printf(text, "        %s) ", COMMANDS[command].name);
        add_flag_names(text, command);
    }
    text_add(text, "        *) ");
    add_flag_names(text, COMMAND_RENDER);
    text_add(text, "        esac\n    elif [[ $COMP_CWORD == 1 ]]; then\n        words='");
    for (Command command = COMMAND_RENDER + 1; command < COMMAND_HELP; command++)
        text_printf(text, "%s ", COMMANDS[command].name);
    text_add(text, "'\n    else\n        case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
    for (const FlagUsage *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        if (flag->choices)
            text_printf(text, "        %s) words='%s' ;;\n", flag->name, flag->choices);
    text_add(text, "        esac\n    fi\n"
                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\"\n"
                   "        [[ $COMP_CWORD != 1 || $typed == -* ]] || compgen -f -- \"$typed\")\n"
                   "}\ncomplete -o default -o filenames -F _animrender animrender\n");
}
