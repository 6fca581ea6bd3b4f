#include "shot/video.h"

#include "base/file.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Codec {
    const char *extension, *muxer, *encoder;
    const char *pixels,
        *pixels_with_alpha; // the second is NULL if it has no alpha; both, if it has a palette
    const char *options;
} Codec;

static const Codec CODECS[] = {
    {"mp4", "mp4", "libx264", "yuv420p", NULL, "-crf 16 -movflags +faststart"},
    {"mkv", "matroska", "libx264", "yuv420p", NULL, "-crf 16"},
    {"webm", "webm", "libvpx-vp9", "yuv420p", "yuva420p", "-crf 20 -b:v 0 -row-mt 1 -cpu-used 3"},
    {"mov", "mov", "prores_ks", "yuv422p10le", "yuva444p10le", "-vendor apl0"},
    {"gif", "gif", "gif", NULL, NULL, "-loop 0"},
};

static const Codec *find_codec(const char *path) {
    for (size_t i = 0; i < COUNT_OF(CODECS); i++)
        if (strcasecmp(path_extension(path), CODECS[i].extension) == 0)
            return &CODECS[i];
    return NULL;
}

bool video_is_named(const char *path) {
    return find_codec(path) != NULL;
}

bool video_check(const char *path, const Destination *frames, Error *error) {
    if (!find_codec(path))
        return error_input(error, "\"%s\" names no known kind of video; end it with " VIDEO_EXTENSIONS, path);
    if (!destination_is_developed(frames))
        return error_input(error,
                           "a video is made of PNG or JPEG frames, and these hold linear light; render "
                           "to a folder such as frames/");
    return true;
}

bool video_prepare(const char *path, const Destination *frames, Error *error) {
    enum { MOST_SECONDS = 10 };
    const Codec *codec = find_codec(path);
    if (!video_check(path, frames, error) || !codec)
        return false;
    Text topic = {0}, printed = {0};
    text_printf(&topic, "encoder=%s", codec->encoder);
    Error cause; // any other failure shows again when it matters, and with a better message
    const ProcessEnd end = process_run((const char *[]){"ffmpeg", "-hide_banner", "-h", topic.bytes, NULL},
                                       MOST_SECONDS, &printed, &cause);
    const bool lacks_encoder = strstr(text_string(&printed), "is not recognized") ||
                               strstr(text_string(&printed), "no encoders for it");
    text_free(&topic);
    text_free(&printed);
    if (end == PROCESS_MISSING)
        return error_running(
            error,
            "cannot make \"%s\": ffmpeg is not installed; install it (on Debian, the package "
            "ffmpeg), or render to a folder such as frames/",
            path);
    if (lacks_encoder)
        return error_running(error,
                             "cannot make \"%s\": this ffmpeg lacks the encoder %s; install a fuller "
                             "build, or choose another of " VIDEO_EXTENSIONS,
                             path, codec->encoder);
    file_sweep(path);
    return file_prepare(path, error);
}

// One run of ffmpeg over the frames, which it finds as links with unbroken numbers.
typedef struct Encoding {
    const Codec *codec;
    Workspace workspace;
    Stamp stamp;
    const char *extension; // of the links
    int step;              // from each link's frame to the next
    ARRAY(const char *) arguments;
} Encoding;

// Of evenly spaced frames, or else 1.
static int common_step(const Frames *frames) {
    const int step = frames->count > 1 ? frames->items[1] - frames->items[0] : 1;
    for (size_t i = 2; i < frames->count; i++)
        if (frames->items[i] - frames->items[i - 1] != step)
            return 1;
    return step;
}

static bool link_frames(Encoding *encoding, const Destination *destination, const Frames *frames,
                        Error *error) {
    Text path = {0}, name = {0};
    bool linked = true;
    for (size_t i = 0, links = 0; linked && i < frames->count; i++) {
        destination_path(destination, frames->items[i], &path);
        char *absolute = realpath(path.bytes, NULL);
        linked = absolute || error_running(error, "cannot open \"%s\": %s", path.bytes, strerror(errno));
        int held = i + 1 < frames->count ? (frames->items[i + 1] - frames->items[i]) / encoding->step : 1;
        for (; absolute && linked && held > 0; held--) {
            text_clear(&name);
            text_printf(&name, "%s/%zu.%s", encoding->workspace.folder, links++, encoding->extension);
            linked = symlink(absolute, name.bytes) == 0 ||
                     error_running(error, "cannot make the link \"%s\": %s", name.bytes, strerror(errno));
        }
        free(absolute);
    }
    text_free(&path);
    text_free(&name);
    return linked;
}

// Leaves the text empty.
static void add_argument(Encoding *encoding, Text *argument) {
    ARRAY_PUSH(encoding->arguments, arena_string(&encoding->workspace.paths, argument->bytes));
    text_free(argument);
}

// For our own words, which hold no spaces.
PRINTF_LIKE(2) static void add_words(Encoding *encoding, const char *format, ...) {
    Text words = {0};
    va_list values;
    va_start(values, format);
    text_vprintf(&words, format, values);
    va_end(values);
    for (char *rest = arena_string(&encoding->workspace.paths, words.bytes); rest;)
        ARRAY_PUSH(encoding->arguments, strsep(&rest, " "));
    text_free(&words);
}

// Without "file:", a colon in the name would choose a protocol.
static void add_file(Encoding *encoding, const char *path) {
    Text name = {0};
    text_printf(&name, "file:%s", path);
    add_argument(encoding, &name);
}

// Without -xerror it skips a frame that it cannot read, and still reports success.
static void start_command(Encoding *encoding) {
    encoding->arguments.count = 0;
    add_words(encoding, "ffmpeg -nostdin -y -v error -xerror -f image2 -start_number 0 -framerate %.12g -i",
              encoding->stamp.fps / encoding->step);
    Text pattern = {0};
    for (const char *at = encoding->workspace.folder; *at; at++)
        text_append(&pattern, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    text_printf(&pattern, "/%%d.%s", encoding->extension);
    add_argument(encoding, &pattern);
}

static bool run_command(Encoding *encoding, const char *output, Error *error) {
    add_file(encoding, output);
    ARRAY_PUSH(encoding->arguments, NULL);
    Text printed = {0};
    const bool done = process_run(encoding->arguments.items, 0, &printed, error) == PROCESS_SUCCEEDED;
    text_free(&printed);
    return done;
}

// In two passes, since one would hold every frame in memory until the palette is known.
static bool add_palette(Encoding *encoding, Error *error) {
    const char *palette = workspace_path(&encoding->workspace, "palette.png");
    start_command(encoding);
    add_words(encoding, "-vf palettegen=reserve_transparent=1 -f image2 -update 1");
    if (!run_command(encoding, palette, error))
        return false;
    start_command(encoding);
    add_words(encoding, "-f image2 -pattern_type none -i");
    add_file(encoding, palette);
    add_words(encoding, "-filter_complex paletteuse=dither=bayer:bayer_scale=4");
    return true;
}

// Subsampled colour needs even sides, so the last row and column are repeated where they are odd. `scale`
// converts with the matrix that the tags declare; by default it would use another, and shift the colours.
static void add_conversion(Encoding *encoding) {
    const Stamp *stamp = &encoding->stamp;
    const bool keeps_alpha = stamp->alpha && encoding->codec->pixels_with_alpha;
    const int right = stamp->width % 2, bottom = stamp->height % 2;
    start_command(encoding);
    add_words(
        encoding,
        "-vf scale=flags=accurate_rnd+full_chroma_int+bicubic,format=%s%s,pad=%d:%d,"
        "fillborders=right=%d:bottom=%d:mode=smear,"
        "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int+bicubic,format=%s,"
        "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv",
        stamp->alpha ? "gbrap" : "gbrp", stamp->alpha && !keeps_alpha ? ",premultiply=inplace=1" : "",
        stamp->width + right, stamp->height + bottom, right, bottom,
        keeps_alpha ? encoding->codec->pixels_with_alpha : encoding->codec->pixels);
    add_words(encoding, "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv");
}

static bool encode(Encoding *encoding, const char *temporary, const char *path, Error *error) {
    const Codec *codec = encoding->codec;
    if (codec->pixels)
        add_conversion(encoding);
    else if (!add_palette(encoding, error))
        return false;
    add_words(encoding, "-c:v %s %s -f %s", codec->encoder, codec->options, codec->muxer);
    if (!run_command(encoding, temporary, error))
        return false;
    struct stat status;
    if (stat(temporary, &status) != 0 || status.st_size == 0)
        return error_running(error, "ffmpeg wrote nothing");
    return rename(temporary, path) == 0 || error_running(error, "%s", strerror(errno));
}

bool video_write(const char *path, const Destination *destination, const Frames *frames, Error *error) {
    Encoding encoding = {find_codec(path), .extension = destination->format == IMAGE_JPEG ? "jpg" : "png",
                         .step = common_step(frames)};
    Text name = {0};
    destination_path(destination, frames->items[0], &name);
    bool done = (stamp_read(name.bytes, &encoding.stamp) == STAMP_WHOLE ||
                 error_running(error, "\"%s\" is missing or damaged", name.bytes)) &&
                workspace_open(&encoding.workspace, error);
    if (done) {
        path_temporary(&name, path);
        done =
            link_frames(&encoding, destination, frames, error) && encode(&encoding, name.bytes, path, error);
        unlink(name.bytes);
        workspace_close(&encoding.workspace);
    }
    if (!done)
        error_prefix(error, "cannot make \"%.300s\": ", path);
    free((void *)encoding.arguments.items);
    text_free(&name);
    return done;
}
