#include "shade/textures/footage.h"

#include "base/memory.h"

static Mipmap *read_mipmap(const char *path, Error *error) {
    Picture picture;
    return picture_read(path, &picture, error) ? mipmap_create(&picture) : NULL;
}

static void release(void *loaded) {
    Footage *footage = loaded;
    mipmap_free(footage->picture);
    sequence_free(&footage->sequence);
    free(footage);
}

static void *load(const char *path, Error *error) {
    Footage *footage = memory_zeroed(1, sizeof *footage);
    const bool numbered = sequence_is_pattern(path);
    if (!numbered)
        footage->picture = read_mipmap(path, error);
    if (numbered ? sequence_open(&footage->sequence, path, error) : footage->picture != NULL)
        return footage;
    release(footage);
    return NULL;
}

const FileKind FOOTAGE_FILE = {load, release};

Footage *footage_decode(const void *bytes, size_t length, const char *name, Error *error) {
    Picture picture;
    if (!picture_decode(bytes, length, name, &picture, error))
        return NULL;
    return memory_copy(&(Footage){mipmap_create(&picture)}, 1, sizeof(Footage));
}

bool showing_set(Showing *showing, const Footage *footage, int number, Error *error) {
    if (showing->picture && showing->footage == footage && showing->number == number)
        return true;
    showing_free(showing);
    Text path = {0};
    Mipmap *loaded =
        footage->picture ? NULL : read_mipmap(sequence_path(&footage->sequence, number, &path), error);
    text_free(&path);
    *showing = (Showing){loaded ? loaded : footage->picture, footage, number, loaded};
    return showing->picture != NULL;
}

void showing_free(Showing *showing) {
    mipmap_free(showing->loaded);
    *showing = (Showing){0};
}
