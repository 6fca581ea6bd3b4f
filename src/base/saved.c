#include "base/saved.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/memory.h"

#include <string.h>
#include <zstd.h>

enum { FORMAT_VERSION = 1, COMPRESSION_LEVEL = 1 };

// One Zstandard frame follows.
typedef struct Header {
    uint64_t checksum; // of the rest of the file
    char magic[12];
    uint32_t version;
    uint64_t key, size;
} Header;

static Header make_header(uint64_t key, uint64_t size) {
    return (Header){0, "animrender", FORMAT_VERSION, key, size};
}

static uint64_t checksum(const char *file, size_t length) {
    return digest_bytes(0, file + offsetof(Header, magic), length - offsetof(Header, magic));
}

bool saved_write(const char *path, uint64_t key, const void *state, size_t size, Error *error) {
    const size_t room = ZSTD_compressBound(size);
    char *file = memory_resize(NULL, sizeof(Header) + room, 1);
    Header header = make_header(key, size);
    memcpy(file, &header, sizeof header);
    const size_t packed = ZSTD_compress(file + sizeof header, room, state, size, COMPRESSION_LEVEL);
    bool written = !ZSTD_isError(packed) ||
                   error_running(error, "cannot write \"%s\": %s", path, ZSTD_getErrorName(packed));
    if (written) {
        header.checksum = checksum(file, sizeof header + packed);
        memcpy(file, &header, sizeof header);
        written = file_write(path, file, sizeof header + packed, error);
    }
    free(file);
    return written;
}

static bool unpack(const Text *file, uint64_t key, Text *state) {
    Header header;
    if (file->length < sizeof header)
        return false;
    memcpy(&header, file->bytes, sizeof header);
    Header expected = make_header(key, header.size);
    expected.checksum = checksum(file->bytes, file->length);
    if (memcmp(&header, &expected, sizeof header) != 0)
        return false;
    if (!state)
        return true;
    *state = (Text){memory_zeroed(header.size + 1, 1), header.size, header.size + 1};
    if (ZSTD_decompress(state->bytes, header.size, file->bytes + sizeof header,
                        file->length - sizeof header) == header.size)
        return true;
    text_free(state);
    return false;
}

bool saved_read(const char *path, uint64_t key, Text *state) {
    Text file = {0};
    Error ignored;
    const bool sound =
        file_is_regular(path) && file_read(path, PTRDIFF_MAX, &file, &ignored) && unpack(&file, key, state);
    text_free(&file);
    return sound;
}
