// Encodes a frame on a thread of its own while the next is rendered. The file is written by the thread that
// takes the signals to stop, since only that one can hold them off until the temporary name is gone.
#pragma once

#include "image/encode.h"

#include <pthread.h>
#include <stdatomic.h>

// Zero is empty.
typedef struct Outbox {
    bool full, threaded, encoded;
    atomic_bool ready;
    pthread_t thread;
    Image image;
    ImageEncoding encoding;
    Stamp stamp;
    Text path, file;
    Error error;
} Outbox;

// It must be empty. The encoding has a stamp and no extra channels. `image` is exchanged for one of its size.
void outbox_post(Outbox *outbox, Image *image, const ImageEncoding *encoding, const char *path);
// Whether it is full, and delivering would not wait for the encoder.
bool outbox_is_ready(Outbox *outbox);
// Writes the file and leaves it empty, but for its path.
bool outbox_deliver(Outbox *outbox, Error *error);
// It must be empty.
void outbox_free(Outbox *outbox);
