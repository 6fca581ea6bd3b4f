// Chunks of rows are compressed side by side, and then handed to the library in their order.
#include "image/encode_exr.h"

#include <float.h>
#include <openexr.h>
#include <string.h>

enum { ROWS_PER_CHUNK = 16 }; // fixed by the format for ZIP

typedef struct Chunk {
    Text bytes;
    exr_result_t result;
} Chunk;

typedef struct Writer {
    const Image *image;
    const ImageEncoding *encoding;
    ARRAY(ImageChannel) channels;
    exr_context_t context;
    Chunk *chunks;
} Writer;

// The table of chunks near the start is written last.
static int64_t write_at(exr_const_context_t context, void *target, const void *bytes, uint64_t length,
                        uint64_t offset, exr_stream_error_func_ptr_t complain) {
    (void)context;
    (void)complain;
    Text *file = target;
    if (offset + length > file->length) {
        file->bytes = memory_reserve(file->bytes, &file->capacity, offset + length + 1, 1);
        memset(file->bytes + file->length, 0, offset + length + 1 - file->length);
        file->length = offset + length;
    }
    memcpy(file->bytes + offset, bytes, length);
    return (int64_t)length;
}

// By default the library prints its messages.
static void keep_quiet(exr_const_context_t context, exr_result_t result, const char *message) {
    (void)context;
    (void)result;
    (void)message;
}

static void list_channels(Writer *writer) {
    const float *colors = (const float *)writer->image->pixels;
    ARRAY_PUSH(writer->channels, (ImageChannel){"R", colors, 3});
    ARRAY_PUSH(writer->channels, (ImageChannel){"G", colors + 1, 3});
    ARRAY_PUSH(writer->channels, (ImageChannel){"B", colors + 2, 3});
    if (writer->image->alpha)
        ARRAY_PUSH(writer->channels, (ImageChannel){"A", writer->image->alpha, 1});
    for (size_t i = 0; i < writer->encoding->extra_count; i++)
        ARRAY_PUSH(writer->channels, writer->encoding->extras[i]);
}

static exr_result_t write_header(Writer *writer) {
    const Image *image = writer->image;
    const ImageEncoding *encoding = writer->encoding;
    const exr_attr_box2i_t data = {
        {.x = encoding->left, .y = encoding->top},
        {.x = encoding->left + image->width - 1, .y = encoding->top + image->height - 1}};
    const exr_attr_box2i_t frame = {.max = {.x = encoding->frame_width - 1, .y = encoding->frame_height - 1}};
    int part = 0;
    exr_result_t result = exr_add_part(writer->context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr(writer->context, part, encoding->frame_width ? &frame : &data,
                                              &data, 1, &(exr_attr_v2f_t){.x = 0, .y = 0}, 1,
                                              EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP);
    for (size_t i = 0; !result && i < writer->channels.count; i++) {
        const ImageChannel *channel = &writer->channels.items[i];
        result = exr_add_channel(writer->context, part, channel->name,
                                 channel->exact || encoding->exr_float ? EXR_PIXEL_FLOAT : EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    if (!result && encoding->stamp) {
        Text line = {0};
        stamp_print(encoding->stamp, &line);
        result = exr_attr_set_string(writer->context, part, "comments", line.bytes);
        text_free(&line);
    }
    return result ? result : exr_write_header(writer->context);
}

// Copies a channel's rows into `plane`, with every value finite in the file's type.
static void stage_channel(const Writer *writer, size_t first_row, exr_coding_channel_info_t *coding,
                          float *plane) {
    const ImageChannel *channel = writer->channels.items;
    while (strcmp(channel->name, coding->channel_name) != 0) // the library has sorted them
        channel++;
    const double largest = coding->data_type == EXR_PIXEL_HALF ? 65504 : FLT_MAX;
    const size_t width = (size_t)writer->image->width;
    for (size_t i = 0; i < width * (size_t)coding->height; i++) {
        const float value = channel->values[(first_row * width + i) * channel->stride];
        plane[i] = isnan(value) ? 0 : (float)scalar_clamp(value, -largest, largest);
    }
    coding->encode_from_ptr = (const uint8_t *)plane;
    coding->user_data_type = EXR_PIXEL_FLOAT;
    coding->user_bytes_per_element = sizeof *plane;
    coding->user_pixel_stride = sizeof *plane;
    coding->user_line_stride = (int32_t)(width * sizeof *plane);
}

// Readers take a chunk that is no shorter than its pixels to be uncompressed.
static exr_result_t keep_chunk(exr_encode_pipeline_t *pipeline) {
    if (pipeline->compressed_bytes < pipeline->packed_bytes)
        text_append(pipeline->encoding_user_data, pipeline->compressed_buffer, pipeline->compressed_bytes);
    else
        text_append(pipeline->encoding_user_data, pipeline->packed_buffer, pipeline->packed_bytes);
    return EXR_ERR_SUCCESS;
}

static void compress_chunk(void *context, size_t index, int worker) {
    (void)worker;
    const Writer *writer = context;
    const size_t first_row = index * ROWS_PER_CHUNK, plane = (size_t)writer->image->width * ROWS_PER_CHUNK;
    float *planes = memory_aligned(writer->channels.count * plane, sizeof *planes);
    exr_chunk_info_t info;
    exr_encode_pipeline_t pipeline = EXR_ENCODE_PIPELINE_INITIALIZER;
    exr_result_t result =
        exr_write_scanline_chunk_info(writer->context, 0, writer->encoding->top + (int)first_row, &info);
    if (!result)
        result = exr_encoding_initialize(writer->context, 0, &info, &pipeline);
    for (size_t i = 0; !result && i < writer->channels.count; i++)
        stage_channel(writer, first_row, &pipeline.channels[i], planes + i * plane);
    if (!result)
        result = exr_encoding_choose_default_routines(writer->context, 0, &pipeline);
    pipeline.yield_until_ready_fn = NULL;
    pipeline.write_fn = keep_chunk;
    pipeline.encoding_user_data = &writer->chunks[index].bytes;
    writer->chunks[index].result = result ? result : exr_encoding_run(writer->context, 0, &pipeline);
    exr_encoding_destroy(writer->context, &pipeline);
    free(planes);
}

static exr_result_t write_chunks(Writer *writer, Pool *pool) {
    const size_t count = ((size_t)writer->image->height + ROWS_PER_CHUNK - 1) / ROWS_PER_CHUNK;
    writer->chunks = memory_zeroed(count, sizeof *writer->chunks);
    pool_for(pool, count, compress_chunk, writer);
    exr_result_t result = EXR_ERR_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        Chunk *chunk = &writer->chunks[i];
        result = result ? result : chunk->result;
        if (!result)
            result =
                exr_write_scanline_chunk(writer->context, 0, writer->encoding->top + (int)i * ROWS_PER_CHUNK,
                                         chunk->bytes.bytes, chunk->bytes.length);
        text_free(&chunk->bytes);
    }
    free(writer->chunks);
    return result;
}

bool encode_exr(const Image *image, const ImageEncoding *encoding, Pool *pool, Text *file, Error *error) {
    Writer writer = {image, encoding};
    list_channels(&writer);
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = keep_quiet;
    setup.write_fn = write_at;
    setup.user_data = file;
    setup.zip_level = 1; // as with PNG, a wider search saves little on noisy renders
    exr_result_t result = exr_start_write(&writer.context, "memory", EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result)
        result = write_header(&writer);
    if (!result)
        result = write_chunks(&writer, pool);
    const exr_result_t finished = exr_finish(&writer.context);
    result = result ? result : finished;
    free(writer.channels.items);
    return !result || error_running(error, "OpenEXR failed: %s", exr_get_default_error_message(result));
}
