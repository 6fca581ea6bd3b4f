#include "physics/archive.h"

#include <assert.h>
#include <string.h>

void archive_bytes(Archive *archive, void *memory, size_t length) {
    if (length && archive->restoring) {
        assert(archive->position + length <= archive->bytes.count);
        memcpy(memory, archive->bytes.items + archive->position, length);
    } else if (length && !archive->measuring) {
        archive->bytes.count = archive->position + length;
        ARRAY_RESERVE(archive->bytes, archive->bytes.count);
        memcpy(archive->bytes.items + archive->position, memory, length);
    }
    archive->position += length;
}
