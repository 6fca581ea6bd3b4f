#include "render/snapshot.h"

void snapshot_free(Snapshot *snapshot) {
    world_free(&snapshot->world);
    free(snapshot->appearances.items);
    free(snapshot->piece_materials.items);
    free(snapshot->camera_path.items);
    material_set_free(&snapshot->materials);
    light_set_free(&snapshot->lights);
    *snapshot = (Snapshot){0};
}
