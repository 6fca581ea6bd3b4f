// The shells that pieces of the scenery share. A shape is cut into triangles once, and each scale of it gets
// a copy of them.
#pragma once

#include "base/table.h"
#include "physics/shell.h"

enum { SHELL_STORE_MOST_TRIANGLES = 20000000 };

// In place of a shape's version. All balls are one shape, whose radius is part of the stretch.
#define SHELL_OF_BALL SIZE_MAX
#define SHELL_OF_PLANE (SIZE_MAX - 1)

// All that a shell's triangles depend on.
typedef struct ShellKey {
    size_t version;
    float stretch[6]; // the upper triangle of frame_from_shape
} ShellKey;

// Zero is empty.
typedef struct ShellStore {
    Table shell_numbers, form_numbers;
    ARRAY(KeptShell *) shells;
    ARRAY(struct Form) forms;
    size_t triangles; // that have been reserved
} ShellStore;

// These count triangles before they are made, and are false when there are too many. The first counts each
// key once. The second is for a shell that the caller will own.
bool shell_store_reserve(ShellStore *store, const ShellKey *key, const Geometry *geometry);
bool shell_store_reserve_own(ShellStore *store, const ShellKey *key, const Geometry *geometry);

// It lasts as long as the store.
KeptShell *shell_store_share(ShellStore *store, const ShellKey *key, const Geometry *geometry, Pool *pool);
// The caller frees it.
Mesh shell_store_mesh(ShellStore *store, const ShellKey *key, const Geometry *geometry);
size_t shell_store_memory(const ShellStore *store);
void shell_store_free(ShellStore *store);
