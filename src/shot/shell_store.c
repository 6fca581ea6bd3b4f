#include "shot/shell_store.h"

// The triangles of a geometry's latest version, before any stretch.
typedef struct Form {
    size_t version;
    Mesh mesh;
} Form;

static const Geometry UNIT_BALL = {.kind = GEOMETRY_SPHERE, .radius = 1};

static const Mesh *unscaled_mesh(ShellStore *store, size_t version, const Geometry *geometry) {
    if (version == SHELL_OF_BALL)
        geometry = &UNIT_BALL;
    if (geometry->kind == GEOMETRY_MESH)
        return &geometry->mesh;
    const uintptr_t address = (uintptr_t)geometry;
    int *number = table_slot(&store->form_numbers, &address, sizeof address);
    if (*number == TABLE_ABSENT) {
        *number = (int)store->forms.count;
        ARRAY_PUSH(store->forms, (Form){version, shell_tessellate(geometry)});
    }
    Form *form = &store->forms.items[*number];
    if (form->version != version) {
        mesh_free(&form->mesh);
        *form = (Form){version, shell_tessellate(geometry)};
    }
    return &form->mesh;
}

Mesh shell_store_mesh(ShellStore *store, const ShellKey *key, const Geometry *geometry) {
    const float *s = key->stretch;
    const Affine frame_from_shape = {{s[0], 0, 0}, {s[1], s[2], 0}, {s[3], s[4], s[5]}};
    return shell_mesh(unscaled_mesh(store, key->version, geometry), &frame_from_shape);
}

bool shell_store_reserve_own(ShellStore *store, const ShellKey *key, const Geometry *geometry) {
    store->triangles += unscaled_mesh(store, key->version, geometry)->triangle_count;
    return store->triangles <= SHELL_STORE_MOST_TRIANGLES;
}

// It is empty until it is first shared.
static KeptShell *place_of(ShellStore *store, const ShellKey *key, const Geometry *geometry) {
    int *number = table_slot(&store->shell_numbers, key, sizeof *key);
    if (*number == TABLE_ABSENT) {
        *number = (int)store->shells.count;
        ARRAY_PUSH(store->shells, memory_zeroed(1, sizeof(KeptShell)));
        shell_store_reserve_own(store, key, geometry);
    }
    return store->shells.items[*number];
}

bool shell_store_reserve(ShellStore *store, const ShellKey *key, const Geometry *geometry) {
    place_of(store, key, geometry);
    return store->triangles <= SHELL_STORE_MOST_TRIANGLES;
}

KeptShell *shell_store_share(ShellStore *store, const ShellKey *key, const Geometry *geometry, Pool *pool) {
    KeptShell *kept = place_of(store, key, geometry);
    if (!kept->shell.revision)
        shell_set(kept, shell_store_mesh(store, key, geometry), pool);
    return kept;
}

static size_t mesh_memory(const Mesh *mesh) {
    return mesh->triangle_count * sizeof(Triangle) + 3 * mesh->vertex_count * sizeof(Float3);
}

size_t shell_store_memory(const ShellStore *store) {
    size_t bytes = 0;
    for (size_t i = 0; i < store->shells.count; i++) {
        const Shell *shell = &store->shells.items[i]->shell;
        bytes += shell->tree.bvh.bytes + mesh_memory(&shell->mesh);
    }
    for (size_t i = 0; i < store->forms.count; i++)
        bytes += mesh_memory(&store->forms.items[i].mesh);
    return bytes;
}

void shell_store_free(ShellStore *store) {
    for (size_t i = 0; i < store->shells.count; i++) {
        shell_free(store->shells.items[i]);
        free(store->shells.items[i]);
    }
    for (size_t i = 0; i < store->forms.count; i++)
        mesh_free(&store->forms.items[i].mesh);
    free((void *)store->shells.items);
    free(store->forms.items);
    table_free(&store->shell_numbers);
    table_free(&store->form_numbers);
    *store = (ShellStore){0};
}
