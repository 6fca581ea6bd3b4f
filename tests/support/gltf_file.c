#include "gltf_file.h"

#include "base/text.h"
#include "scratch.h"

static Text data, views, accessors;
static int next_index;

int gltf_file_accessor(const char *type, int component, size_t count, const void *bytes, size_t length,
                       const char *more) {
    const char *comma = next_index ? ", " : "";
    text_printf(&views, "%s{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}", comma, data.length, length);
    text_printf(&accessors, "%s{'bufferView': %d, 'type': '%s', 'componentType': %d, 'count': %zu%s}", comma,
                next_index, type, component, count, more);
    text_append(&data, bytes, length);
    text_append(&data, "\0\0\0", -length % 4);
    return next_index++;
}

void gltf_file_write(const char *format, ...) {
    Text json = {0};
    text_add(&json, "{");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&json, format, arguments);
    va_end(arguments);
    // Of two members with one name the first counts, so a test can replace any of these.
    text_printf(&json,
                ", 'asset': {'version': '2.0'}, 'accessors': [%s], 'bufferViews': [%s], 'buffers': [{'uri': "
                "'m%%20data.bin', 'byteLength': %zu}]}",
                text_string(&accessors), text_string(&views), data.length);
    scratch_write_json("m.gltf", json.bytes);
    scratch_write_bytes("m data.bin", text_string(&data), data.length);
    text_free(&json);
    text_free(&data);
    text_free(&views);
    text_free(&accessors);
    next_index = 0;
}
