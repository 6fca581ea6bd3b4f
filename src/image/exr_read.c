// OpenEXRCore finds and decompresses the chunks. We unpack them ourselves, since some of its routines
// for that mix up the channels in version 3.1.
#include "image/exr_read.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "image/convert.h"

#include <float.h>
#include <openexr.h>
#include <stdio.h>
#include <string.h>

// The bits of a channel's role say which of an Rgba's samples it fills.
enum { RED = 1, GREEN = 2, BLUE = 4, GREY = 7, ALPHA = 8, MOST_CHANNELS = 1024 };
static const uint64_t LARGEST_CHUNK = 1U << 30;
static const float LARGEST_HALF = 65504;

typedef struct Reading {
    Encoded file;
    Picture *picture;
    exr_context_t context;
    exr_attr_box2i_t data, display;
    uint8_t roles[MOST_CHANNELS];
    bool has_alpha;
    int64_t left, top;   // of the current chunk, in the picture
    const char *foreign; // what the file is, if it must be converted
    char problem[200];   // the library's first complaint
} Reading;

static int64_t read_bytes(exr_const_context_t context, void *user, void *target, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t complain) {
    (void)context, (void)complain;
    const Encoded *file = &((const Reading *)user)->file;
    if (offset >= file->length)
        return 0;
    size = size < file->length - offset ? size : file->length - offset;
    memcpy(target, file->bytes + offset, size);
    return (int64_t)size;
}

static int64_t file_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const Reading *)user)->file.length;
}

// The library may hold its context's lock while it complains, so the reading cannot be fetched from there.
static _Thread_local Reading *current_reading;

static void note_problem(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code;
    if (current_reading->problem[0])
        return;
    snprintf(current_reading->problem, sizeof current_reading->problem, "%s", message);
    for (char *next = current_reading->problem; *next; next++)
        if (*next < ' ' || *next > '~')
            *next = '?';
}

static bool damaged(const Reading *reading, Error *error) {
    return error_input(error, "the file is damaged or cut short (%s); copy or export it again",
                       reading->problem[0] ? reading->problem : "its pixels do not match its header");
}

static float from_half(uint32_t half) {
    const uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    float size = (float)fraction * 0x1p-24F;
    if (exponent == 31)
        size = fraction ? 0 : LARGEST_HALF;
    else if (exponent)
        size = (float)(1024 + fraction) * (float)(1U << exponent) * 0x1p-25F;
    return half >> 15 ? -size : size;
}

// NaN gives 0. Infinity is most often a sun that overflowed a half, so it gives the largest of those.
static float read_sample(const uint8_t *bytes, int type) {
    if (type == EXR_PIXEL_HALF)
        return from_half(bytes_little_16(bytes));
    if (type == EXR_PIXEL_UINT)
        return (float)bytes_little_32(bytes);
    const float value = bytes_as_float(bytes_little_32(bytes));
    return isfinite(value) ? value : isnan(value) ? 0 : copysignf(LARGEST_HALF, value);
}

static void unpack_line(const Reading *reading, const exr_coding_channel_info_t *channel, int role,
                        const uint8_t *samples, Rgba *row) {
    for (int64_t i = reading->left < 0 ? -reading->left : 0;
         i < channel->width && reading->left + i < reading->picture->width; i++) {
        const float value = read_sample(samples + i * channel->bytes_per_element, channel->data_type);
        Rgba *pixel = &row[reading->left + i];
        if (role & RED)
            pixel->r = value;
        if (role & GREEN)
            pixel->g = value;
        if (role & BLUE)
            pixel->b = value;
        if (role & ALPHA || !reading->has_alpha)
            pixel->a = role & ALPHA ? value : 1;
    }
}

// Each line of a chunk holds its channels one after another.
static exr_result_t unpack(exr_decode_pipeline_t *pipeline) {
    const Reading *reading = pipeline->decoding_user_data;
    const Picture *picture = reading->picture;
    uint64_t offset = 0;
    for (int64_t y = reading->top; y < reading->top + pipeline->chunk.height; y++)
        for (int i = 0; i < pipeline->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[i];
            const uint64_t length = (uint64_t)channel->width * (uint64_t)channel->bytes_per_element;
            if (offset + length > pipeline->chunk.unpacked_size)
                return EXR_ERR_CORRUPT_CHUNK;
            if (reading->roles[i] && y >= 0 && y < picture->height)
                unpack_line(reading, channel, reading->roles[i],
                            (const uint8_t *)pipeline->unpacked_buffer + offset,
                            picture->pixels + y * picture->width);
            offset += length;
        }
    return EXR_ERR_SUCCESS;
}

// The corner is counted from that of the data window.
static bool read_chunk(Reading *reading, const exr_chunk_info_t *chunk, int64_t x, int64_t y) {
    if (!chunk->packed_size || chunk->unpacked_size > LARGEST_CHUNK ||
        chunk->packed_size > chunk->unpacked_size ||
        (chunk->compression == EXR_COMPRESSION_NONE && chunk->packed_size != chunk->unpacked_size))
        return false;
    reading->left = x + reading->data.min.x - reading->display.min.x;
    reading->top = y + reading->data.min.y - reading->display.min.y;
    exr_decode_pipeline_t pipeline = {0};
    bool done = !exr_decoding_initialize(reading->context, 0, chunk, &pipeline) &&
                !exr_decoding_choose_default_routines(reading->context, 0, &pipeline);
    pipeline.decoding_user_data = reading;
    pipeline.unpack_and_convert_fn = unpack;
    done = done && !exr_decoding_run(reading->context, 0, &pipeline);
    exr_decoding_destroy(reading->context, &pipeline);
    return done;
}

static bool read_chunks(Reading *reading, bool tiled, int width, int height) {
    int32_t across = width, down = 0;
    if (tiled ? exr_get_tile_sizes(reading->context, 0, 0, 0, &across, &down)
              : exr_get_scanlines_per_chunk(reading->context, 0, &down))
        return false;
    if (across < 1 || down < 1)
        return false;
    for (int y = 0; y < height; y += down)
        for (int x = 0; x < width; x += across) {
            exr_chunk_info_t chunk;
            if (tiled ? exr_read_tile_chunk_info(reading->context, 0, x / across, y / down, 0, 0, &chunk)
                      : exr_read_scanline_chunk_info(reading->context, 0, reading->data.min.y + y, &chunk))
                return false;
            if (!read_chunk(reading, &chunk, x, y))
                return false;
        }
    return true;
}

// The length of "diffuse." in "diffuse.R".
static size_t layer_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot + 1 - name) : 0;
}

static int role_of(const char *name) {
    static const char LETTERS[] = "RGBAYrgbay";
    static const int ROLES[] = {RED, GREEN, BLUE, ALPHA, GREY};
    name += layer_length(name);
    const char *letter = name[0] && !name[1] ? strchr(LETTERS, name[0]) : NULL;
    return letter ? ROLES[(letter - LETTERS) % 5] : 0;
}

// Takes the colours that are in no layer, or else those of the first layer, or else a lone channel as grey.
static bool choose_channels(Reading *reading, const exr_attr_chlist_t *channels) {
    const char *leader = NULL;
    for (int i = 0; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str;
        if (role_of(name) & GREY && (!leader || (layer_length(leader) && !layer_length(name))))
            leader = name;
    }
    if (!leader) {
        reading->roles[0] = GREY;
        return channels->num_channels == 1;
    }
    const size_t length = layer_length(leader);
    int filled = 0;
    for (int i = 0; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str;
        if (layer_length(name) == length && strncmp(name, leader, length) == 0 && !(role_of(name) & filled))
            filled |= reading->roles[i] = (uint8_t)role_of(name);
    }
    reading->has_alpha = filled & ALPHA;
    return true;
}

static const char *find_foreign(exr_compression_t compression, const exr_attr_chlist_t *channels) {
    if (compression > EXR_COMPRESSION_B44A)
        return "an EXR picture with DWA compression";
    for (int i = 0; i < channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &channels->entries[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1)
            return "an EXR picture with subsampled channels";
        if (compression >= EXR_COMPRESSION_B44 && channel->pixel_type != EXR_PIXEL_HALF)
            return "an EXR picture of floats with B44 compression";
    }
    return NULL;
}

// The file's colours are multiplied by alpha. Where that is 0 they are a glow, and stay as they are.
static void straighten(Picture *picture) {
    for (size_t i = 0; i < (size_t)picture->width * (size_t)picture->height; i++) {
        Rgba *pixel = &picture->pixels[i];
        pixel->a = (float)scalar_clamp(pixel->a, 0, 1);
        if (pixel->a == 0 || pixel->a == 1)
            continue;
        pixel->r = (float)scalar_clamp((double)pixel->r / pixel->a, -FLT_MAX, FLT_MAX);
        pixel->g = (float)scalar_clamp((double)pixel->g / pixel->a, -FLT_MAX, FLT_MAX);
        pixel->b = (float)scalar_clamp((double)pixel->b / pixel->a, -FLT_MAX, FLT_MAX);
    }
}

static bool set_size(Picture *picture, exr_attr_box2i_t window, Error *error) {
    return decode_set_size(picture, (int64_t)window.max.x - window.min.x + 1,
                           (int64_t)window.max.y - window.min.y + 1, error);
}

static bool read_part(Reading *reading, Error *error) {
    exr_storage_t storage;
    exr_compression_t compression;
    const exr_attr_chlist_t *channels;
    if (exr_get_storage(reading->context, 0, &storage) ||
        exr_get_compression(reading->context, 0, &compression) ||
        exr_get_channels(reading->context, 0, &channels) ||
        exr_get_data_window(reading->context, 0, &reading->data) ||
        exr_get_display_window(reading->context, 0, &reading->display))
        return damaged(reading, error);
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return error_input(error, "it is a deep EXR picture; flatten it, as `oiiotool --flatten` does");
    Picture stored, *picture = reading->picture;
    if (!set_size(&stored, reading->data, error) || !set_size(picture, reading->display, error))
        return false;
    if (channels->num_channels > MOST_CHANNELS || !choose_channels(reading, channels))
        return error_input(error, "it has %d channels; export it with R, G and B, or with one alone",
                           channels->num_channels);
    reading->foreign = find_foreign(compression, channels);
    if (reading->foreign)
        return error_input(error, "it is %s; export it with ZIP compression", reading->foreign);

    picture->bits = 32;
    picture->linear = true;
    picture->pixels = memory_zeroed((size_t)picture->width * (size_t)picture->height, sizeof(Rgba));
    if (!read_chunks(reading, storage == EXR_STORAGE_TILED, stored.width, stored.height))
        return damaged(reading, error);
    if (reading->has_alpha)
        straighten(picture);
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = reading;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    setup.error_handler_fn = note_problem;
    setup.max_tile_width = setup.max_tile_height = PICTURE_MAX_SIDE;
    current_reading = reading;
    const bool done = exr_start_read(&reading->context, "picture", &setup) ? damaged(reading, error)
                                                                           : read_part(reading, error);
    if (reading->context)
        exr_finish(&reading->context);
    current_reading = NULL;
    return done;
}

bool decode_plain_exr(Encoded file, Picture *picture, Error *error) {
    return read_file(&(Reading){file, picture}, error);
}

bool decode_exr(Encoded file, Picture *picture, Error *error) {
    Reading reading = {file, picture};
    return read_file(&reading, error) ||
           (reading.foreign && convert_picture(file, "exr", reading.foreign, picture, error));
}
