#include "import/mesh_file.h"

#include "import/reading.h"

#include <limits.h>

typedef struct MeshFile {
    Cage cage; // of a sequence, the first that is not empty, by which all are fitted
    bool is_cloud, is_sequence;
    FileSequence sequence;
} MeshFile;

void cage_free(Cage *cage) {
    mesh_free(&cage->mesh);
    faces_free(&cage->faces);
}

// In a sequence, a file may be empty: a liquid has yet to be poured.
static bool make_cage(const MeshFile *file, Polygons *polygons, Cage *cage, Error *error) {
    const size_t count = polygons->positions.count;
    if (file->is_cloud && count) {
        cage->mesh =
            (Mesh){memory_copy(polygons->positions.items, count, sizeof(Float3)), .vertex_count = count};
        if (polygons->colors.count)
            cage->mesh.colors = memory_copy(polygons->colors.items, count, sizeof(Float3));
        return true;
    }
    if (polygons->face_count)
        return polygons_to_cage(polygons, &cage->mesh, &cage->faces, error);
    if (!count)
        return file->is_sequence || error_input(error, "the file has no vertices; was it cut short?");
    return error_input(error,
                       "the file has %zu vertices and no faces; export a surface made of polygons, or use "
                       "the type \"points\"",
                       count);
}

static bool read_cage(const MeshFile *file, const char *path, Cage *cage, Error *error) {
    Polygons polygons = {0};
    bool done = reading_load(path, &polygons, error);
    if (done && !(done = make_cage(file, &polygons, cage, error)))
        error_prefix(error, "%s: ", path);
    polygons_free(&polygons);
    return done;
}

static bool read_numbered(const MeshFile *file, long number, Cage *cage, Error *error) {
    Text path = {0};
    const bool done = read_cage(file, sequence_path(&file->sequence, number, &path), cage, error);
    text_free(&path);
    return done;
}

static void release(void *loaded) {
    MeshFile *file = loaded;
    cage_free(&file->cage);
    sequence_free(&file->sequence);
    free(file);
}

static void *load(const char *path, bool is_cloud, Error *error) {
    MeshFile *file = memory_zeroed(1, sizeof *file);
    *file = (MeshFile){.is_cloud = is_cloud, .is_sequence = sequence_is_pattern(path)};
    bool done = file->is_sequence ? sequence_open(&file->sequence, path, error)
                                  : read_cage(file, path, &file->cage, error);
    for (long i = file->sequence.first;
         done && file->is_sequence && i <= file->sequence.last && !file->cage.mesh.vertex_count; i++)
        done = read_numbered(file, i, &file->cage, error);
    if (done)
        return file;
    release(file);
    return NULL;
}

static void *load_mesh(const char *path, Error *error) {
    return load(path, false, error);
}

static void *load_cloud(const char *path, Error *error) {
    return load(path, true, error);
}

const FileKind MESH_FILE = {load_mesh, release}, CLOUD_FILE = {load_cloud, release};

bool mesh_source_is_timed(const void *values) {
    const MeshFile *file = ((const MeshSource *)values)->file;
    return file && file->is_sequence;
}

size_t mesh_source_count(const MeshSource *source) {
    return source->file->cage.mesh.vertex_count;
}

static bool is_placed(const MeshSource *source) {
    return source->placing.up || placing_fits(&source->placing);
}

bool mesh_source_check(const MeshSource *source, Complaint *complaint) {
    if (!source->file && is_placed(source))
        return param_complain(complaint, source->placing.up ? "up" : "fit",
                              "this is for a \"file\"; use \"rotation\" and \"scale\"");
    if (source->file && source->file->is_sequence) {
        const FileSequence *sequence = &source->file->sequence;
        return source->first < 0 || (source->first >= sequence->first && source->first <= sequence->last) ||
               param_complain(complaint, "first", "is %d, but the files run from %d to %d", source->first,
                              sequence->first, sequence->last);
    }
    const char *given = source->first >= 0      ? "first"
                        : !isnan(source->speed) ? "speed"
                        : source->loop >= 0     ? "loop"
                                                : NULL;
    return !given ||
           param_complain(complaint, given,
                          "this is for numbered files; write \"file\" as in \"sim/%%04d.obj\", or remove it");
}

// A file lasts for the whole of its frame's shutter.
static int number_at(const MeshSource *source, double frame) {
    const double rounding = 1e-6;
    const int whole = (int)scalar_clamp(floor(frame + rounding), INT_MIN, INT_MAX);
    return sequence_number_at(&source->file->sequence, source->first, source->speed, source->loop > 0, whole);
}

static Indices copy_indices(const Indices *indices) {
    return (Indices){memory_copy(indices->items, indices->count, sizeof *indices->items), indices->count,
                     indices->count};
}

static void place(const MeshSource *source, Mesh *mesh) {
    const Affine identity = affine_identity();
    const Geometry first = {source->file->is_cloud ? GEOMETRY_POINTS : GEOMETRY_MESH,
                            source->file->cage.mesh};
    const JointPose pose = placing_pose(&source->placing, geometry_bounds(&first, &identity));
    const Affine object_from_file = joint_pose_affine(&pose);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 point = affine_point(&object_from_file, vec3_from_float(mesh->positions[i]));
        mesh->positions[i] = vec3_to_float(vec3_clamp(point, -PARAM_LARGEST, PARAM_LARGEST));
        if (mesh->normals)
            mesh->normals[i] = vec3_to_float(quat_rotate(pose.rotation, vec3_from_float(mesh->normals[i])));
    }
}

const Cage *mesh_source_at(const MeshSource *source, double frame, Cage *own, Complaint *complaint) {
    const MeshFile *file = source->file;
    Error error;
    if (!file->is_sequence && !is_placed(source))
        return &file->cage;
    if (!file->is_sequence) {
        *own = (Cage){mesh_copy(&file->cage.mesh),
                      {copy_indices(&file->cage.faces.sizes), copy_indices(&file->cage.faces.corners)}};
    } else if (!read_numbered(file, number_at(source, frame), own, &error)) {
        param_format_complaint(complaint, "file", "%s", error.message);
        return NULL;
    }
    if (is_placed(source))
        place(source, &own->mesh);
    return own;
}
