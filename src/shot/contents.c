#include "shot/contents.h"

#include "base/hash.h"

static void add_family(const Stage *stage, Family family, Text *signature) {
    for (size_t i = 0; i < stage->scene->entities[family].count; i++) {
        const Entity *entity = &stage->scene->entities[family].items[i];
        animated_signature(&entity->common, stage->time, signature);
        animated_signature(&entity->own, stage->time, signature);
    }
}

uint64_t contents_hash(const Capture *capture, const Stage *stage, int frame) {
    const TextureSet *textures = &capture->snapshot.materials.textures;
    Text signature = {0};
    add_family(stage, FAMILY_MATERIAL, &signature);
    add_family(stage, FAMILY_TEXTURE, &signature);
    add_family(stage, FAMILY_LIGHT, &signature);
    for (size_t i = 0; i < stage->scene->nodes.count; i++)
        if (stage->scene->nodes.items[i].family == FAMILY_LIGHT)
            text_append(&signature, &stage->world_from_node[i], sizeof(Affine));
    text_append(&signature, &capture->snapshot.center, sizeof(Vec3));
    uint64_t hash =
        hash_combine(hash_bytes(text_string(&signature), signature.length), capture->world_builds);
    for (size_t i = 0; i < textures->list.count; i++)
        hash = hash_combine(hash, (uint64_t)texture_picture_number(&textures->list.items[i], frame));
    text_free(&signature);
    return hash | 1;
}
