// URIs, buffers and their views.
#include "import/gltf/document.h"

#include "base/file.h"
#include "import/companion.h"
#include "import/reading.h"

#include <ctype.h>
#include <string.h>

static void add_unescaped(Text *text, const char *uri) {
    for (; *uri; uri++) {
        char byte = *uri;
        if (byte == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            byte = (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        text_append(text, &byte, 1);
    }
}

// Of both alphabets; negative for any other character.
static int base64_digit(char c) {
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

// Returns the character that it stopped at, which is the end if all is well.
static const char *decode_base64(const char *text, uint8_t *bytes, size_t *length) {
    unsigned pending = 0, bits = 0;
    for (; *text; text++) {
        const int digit = base64_digit(*text);
        if (digit < 0 && !strchr("= \r\n", *text))
            break;
        if (digit < 0)
            continue;
        pending = (pending << 6 | (unsigned)digit) & 0xfff;
        if ((bits += 6) >= 8)
            bytes[(*length)++] = (uint8_t)(pending >> (bits -= 8));
    }
    return text;
}

bool gltf_data_uri(Gltf *gltf, const cJSON *object, Arena *arena, Bytes *bytes) {
    static const char MARK[] = ";base64";
    const char *uri = gltf_string(gltf, object, "uri", ""), *comma = strchr(uri, ',');
    if (strncasecmp(uri, "data:", 5) != 0 || !comma)
        return false;
    Text plain = {0};
    if (strchr(comma, '%'))
        add_unescaped(&plain, comma + 1);
    const char *data = plain.bytes ? plain.bytes : comma + 1;
    const size_t length = plain.bytes ? plain.length : strlen(data), mark = strlen(MARK);
    uint8_t *decoded = arena_copy(arena, data, length);
    *bytes = (Bytes){decoded, length};
    if ((size_t)(comma - uri) > mark && strncasecmp(comma - mark, MARK, mark) == 0) {
        bytes->length = 0;
        const char *stop = decode_base64(data, decoded, &bytes->length);
        if (*stop)
            gltf_fail(gltf, object, "uri", "character %td of the data is not base64; the file is damaged",
                      stop - data + 1);
    }
    text_free(&plain);
    return true;
}

bool gltf_find_file(Gltf *gltf, const cJSON *object, Text *path) {
    const char *uri = gltf_string(gltf, object, "uri", "");
    if (strncasecmp(uri, "file://", 7) == 0)
        uri += 7;
    Text name = {0};
    add_unescaped(&name, uri);
    // Some exporters do not escape, so a % may be just that.
    const bool found = (strchr(uri, '%') && companion_find(gltf->path, text_string(&name), path)) ||
                       companion_find(gltf->path, uri, path);
    text_free(&name);
    return found;
}

static Bytes read_buffer_file(Gltf *gltf, const cJSON *buffer) {
    Text path = {0}, content = {0};
    Error error;
    if (!gltf_find_file(gltf, buffer, &path))
        gltf_fail(gltf, buffer, "uri", "cannot find \"%.300s\"; keep it beside the model",
                  text_string(&path));
    else if (!file_read(path.bytes, READING_MAX_BYTES, &content, &error))
        gltf_fail(gltf, buffer, "uri", "%s", error.message);
    text_free(&path);
    ARRAY_PUSH(gltf->files, content);
    gltf_allow(gltf, content.length);
    return (Bytes){(const uint8_t *)text_string(&content), content.length};
}

static Bytes load_buffer(Gltf *gltf, int index) {
    Bytes *bytes = &gltf->buffers[index];
    if (bytes->start)
        return *bytes;
    const cJSON *buffer = gltf->lists[GLTF_BUFFERS].items[index];
    const size_t length = gltf_size(gltf, gltf_require(gltf, buffer, "byteLength"), "byteLength", 0);
    if (index == 0 && gltf->chunk.start && !gltf_member(buffer, "uri"))
        *bytes = gltf->chunk;
    else if (!gltf_data_uri(gltf, gltf_require(gltf, buffer, "uri"), &gltf->scratch, bytes) && !gltf->failed)
        *bytes = read_buffer_file(gltf, buffer);
    if (bytes->length < length) {
        const char *uri = gltf_string(gltf, buffer, "uri", "data:");
        gltf_fail(gltf, buffer, "byteLength", "is %zu, but %.200s has %zu bytes; was it cut short?", length,
                  strncasecmp(uri, "data:", 5) == 0 ? "the data" : uri, bytes->length);
    }
    bytes->length = length;
    return *bytes;
}

Bytes gltf_view(Gltf *gltf, const cJSON *object) {
    const cJSON *view = gltf_follow(gltf, gltf_require(gltf, object, "bufferView"), "bufferView", GLTF_VIEWS);
    const size_t offset = gltf_size(gltf, view, "byteOffset", 0);
    const size_t length = gltf_size(gltf, gltf_require(gltf, view, "byteLength"), "byteLength", 0);
    const int index = gltf_index(gltf, gltf_require(gltf, view, "buffer"), "buffer", GLTF_BUFFERS);
    if (index == MODEL_NONE)
        return (Bytes){0};
    const Bytes buffer = load_buffer(gltf, index);
    if (offset + length > buffer.length)
        gltf_fail(gltf, view, NULL, "ends at byte %zu, but its buffer has %zu; the file is damaged",
                  offset + length, buffer.length);
    return gltf->failed ? (Bytes){0} : (Bytes){buffer.start + offset, length};
}
