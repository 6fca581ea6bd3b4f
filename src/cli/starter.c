// The scene that `init` writes.
#include "base/file.h"
#include "cli/job.h"

#include <string.h>
#include <sys/stat.h>

static const char SCENE[] =
    "// A scene to start from. Metres, seconds and degrees; Y is up. Comments and trailing commas are fine.\n"
    "//   animrender scene.json --preview --sheet    the whole shot at a glance\n"
    "//   animrender scene.json -o film.mp4          the video\n"
    "//   animrender describe sphere                 the keys of any type\n"
    "{\n"
    "  \"timeline\": {\"fps\": 24, \"duration\": 2},\n"
    "  \"image\": {\"width\": 640, \"height\": 360},\n"
    "  \"render\": {\"quality\": \"draft\"}, // or \"good\", or \"final\"\n"
    "\n"
    "  // The shutter is open for half of each frame, which blurs what moves.\n"
    "  \"camera\": {\"position\": [0, 2.2, 6.5], \"look_at\": [0, 0.9, 0], \"fov\": 30, \"shutter\": 0.5},\n"
    "  \"lights\": [\n"
    "    {\"type\": \"environment\", \"color\": \"#cfe0ff\", \"intensity\": 0.5},\n"
    "    {\"type\": \"sun\", \"direction\": [0.6, -1, -0.5], \"angle\": 15, \"intensity\": 3},\n"
    "  ],\n"
    "\n"
    "  \"materials\": {\n"
    "    \"floor\": {\"type\": \"diffuse\", \"color\": {\"type\": \"checker\", \"colors\": [0.45, 0.3]}},\n"
    "    \"gold\": {\"type\": \"metal\", \"color\": \"#f2c879\", \"roughness\": 0.2},\n"
    "  },\n"
    "\n"
    "  \"objects\": [\n"
    "    {\"type\": \"plane\", \"material\": \"floor\", \"collider\": true},\n"
    "\n"
    "    // Any number may be an expression over the time t,\n"
    "    {\"type\": \"torus\", \"major_radius\": 0.6, \"minor_radius\": 0.2, \"material\": \"gold\",\n"
    "     \"position\": [0, 0.9, 0], \"rotation\": [70, \"=90 * t\", 0]},\n"
    "\n"
    "    // or follow keys,\n"
    "    {\"type\": \"sphere\", \"radius\": 0.45, \"material\": {\"color\": \"#2a62c8\", \"roughness\": "
    "0.25},\n"
    "     \"position\": {\"ease\": \"sine\", \"keys\": [{\"t\": 0, \"value\": [-2, 0.45, -1.5]},\n"
    "                                           {\"t\": 2, \"value\": [-1.5, 0.45, 1]}]}},\n"
    "\n"
    "    // and physics moves what has a body.\n"
    "    {\"type\": \"box\", \"size\": 0.7, \"material\": {\"color\": \"#c0281c\", \"roughness\": 0.4},\n"
    "     \"position\": [1.8, 2, 0], \"rotation\": [30, 20, 20], \"body\": {\"restitution\": 0.3}},\n"
    "  ],\n"
    "}\n";

bool run_init(const Options *options, Progress *progress, Error *error) {
    const char *path = options->subject ? options->subject : "scene.json";
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_input(
            error, "\"%s\" exists already; name another file, as in \"animrender init new.json\"", path);
    if (!file_prepare(path, error) || !file_write(path, SCENE, strlen(SCENE), error))
        return false;
    Text word = {0};
    options_quote(&word, path);
    progress_note(progress, "wrote %s; to see it: animrender%s -o film.mp4", path, word.bytes);
    text_free(&word);
    return true;
}
