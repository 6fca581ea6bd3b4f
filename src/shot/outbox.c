#include "shot/outbox.h"

#include "base/signals.h"

static void *encode(void *context) {
    Outbox *outbox = context;
    text_clear(&outbox->file);
    outbox->encoded = image_encode(&outbox->image, &outbox->encoding, outbox->path.bytes, NULL, &outbox->file,
                                   &outbox->error);
    atomic_store(&outbox->ready, true);
    return NULL;
}

void outbox_post(Outbox *outbox, Image *image, const ImageEncoding *encoding, const char *path) {
    Image spare = outbox->image;
    if (!spare.pixels) {
        spare = image_create(image->width, image->height);
        spare.alpha =
            image->alpha ? memory_zeroed((size_t)image->width * (size_t)image->height, sizeof(float)) : NULL;
    }
    outbox->image = *image;
    *image = spare;
    outbox->stamp = *encoding->stamp;
    outbox->encoding = *encoding;
    outbox->encoding.stamp = &outbox->stamp;
    text_clear(&outbox->path);
    text_add(&outbox->path, path);
    outbox->full = true;

    const sigset_t mask = signals_hold();
    outbox->threaded = pthread_create(&outbox->thread, NULL, encode, outbox) == 0;
    signals_release(&mask);
    if (!outbox->threaded)
        encode(outbox);
}

bool outbox_is_ready(Outbox *outbox) {
    return atomic_load(&outbox->ready);
}

bool outbox_deliver(Outbox *outbox, Error *error) {
    if (outbox->threaded)
        pthread_join(outbox->thread, NULL);
    outbox->full = false;
    atomic_store(&outbox->ready, false);
    if (!outbox->encoded)
        *error = outbox->error;
    return outbox->encoded && image_store(&outbox->file, &outbox->encoding, outbox->path.bytes, error);
}

void outbox_free(Outbox *outbox) {
    image_free(&outbox->image);
    text_free(&outbox->path);
    text_free(&outbox->file);
}
