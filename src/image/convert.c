#include "image/convert.h"

#include "base/file.h"
#include "base/process.h"
#include "image/exr_read.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_EXTENSION = 8, MOST_SECONDS = 300 };

// The tool sees a copy under a plain name, since it gives meanings to characters such as #, @ and {.
static const char *input_path(Workspace *workspace, const char *extension) {
    char name[sizeof "picture." + LONGEST_EXTENSION];
    int length = 0;
    while (length < LONGEST_EXTENSION && isalnum((unsigned char)extension[length]))
        length++;
    snprintf(name, sizeof name, "picture.%.*s", length, extension);
    return workspace_path(workspace, name);
}

// From a line such as "picture.tif :   64 x   32, 3 channel, uint16 tiff". Whole numbers mean sRGB.
static void set_depth(Picture *picture, const char *description) {
    static const char BEFORE[] = " channel, ";
    const char *type = strstr(description, BEFORE);
    if (!type)
        return;
    type += strlen(BEFORE);
    type += *type == 'u';
    if (strncmp(type, "int", 3) == 0) {
        picture->linear = false;
        picture->bits = strtol(type + 3, NULL, 10) > 8 ? 16 : 8;
    }
}

static bool convert_in(Workspace *workspace, const char *input, const char *what, Picture *picture,
                       Error *error) {
    const char *output = workspace_path(workspace, "converted.exr");
    const char *const arguments[] = {"oiiotool", "--info",     input, "-d",   "float", "--compression",
                                     "none",     "--scanline", "-o",  output, NULL};
    Text printed = {0}, converted = {0};
    const ProcessEnd end = process_run(arguments, MOST_SECONDS, &printed, error);
    const bool done =
        end == PROCESS_SUCCEEDED && file_read(output, INT_MAX, &converted, error) &&
        decode_plain_exr((Encoded){(uint8_t *)converted.bytes, converted.length}, picture, error);
    if (done) {
        set_depth(picture, text_string(&printed));
    } else if (end == PROCESS_MISSING) {
        error_format(error, ERROR_INPUT,
                     "it is %s; to read it, install oiiotool (the package openimageio-tools), or convert it",
                     what);
    } else {
        error_prefix(error, "it is %s, and converting it with oiiotool went wrong: ", what);
        error->kind = ERROR_INPUT;
    }
    text_free(&printed);
    text_free(&converted);
    return done;
}

bool convert_picture(Encoded file, const char *extension, const char *what, Picture *picture, Error *error) {
    Workspace workspace;
    if (!workspace_open(&workspace, error))
        return false;
    const char *input = input_path(&workspace, extension);
    const bool done = file_write(input, file.bytes, file.length, error) &&
                      convert_in(&workspace, input, what, picture, error);
    workspace_close(&workspace);
    return done;
}
