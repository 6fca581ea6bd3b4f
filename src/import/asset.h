// A model file as a scene holds it, shared by all objects that name it.
#pragma once

#include "anim/shapes.h"
#include "import/model.h"

typedef struct Asset {
    Recording recording; // its nodes and its first clip, for a skeleton object
    Model model;
    const char *path;
    Skeleton skeleton; // node k is joint k + 1, below one that stands for the whole model
    int **skin_joints; // for each skin, the places of its bones in that skeleton

    // These are filled in on first use, while the scene is read.
    struct Footage **pictures; // by image
    struct Staging *staging;   // what the scene has made of it, in the scene's arena
} Asset;

// Loads an Asset.
extern const FileKind MODEL_FILE;

// Sees that the image is among the `pictures`.
bool asset_decode(Asset *asset, int image, Error *error);
// Of a decoded image. Blender, among others, writes a normal map where MTL has its bump map.
bool asset_is_normal_map(const Asset *asset, int image);

// The values of a shape that is one primitive of a model. No scene names its type.
typedef struct AssetPart {
    const Primitive *primitive;
    const Binding *binding; // NULL if it is rigid
} AssetPart;

extern const ShapeType ASSET_PART;

AssetPart asset_part(Asset *asset, const ModelNode *node, const Primitive *primitive);
