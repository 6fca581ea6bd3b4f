#include "scene/fingerprint.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/sequence.h"
#include "base/version.h"
#include "scene/reader.h"

#include <string.h>

static uintptr_t address(const Json *json) {
    return (uintptr_t)json;
}

void fingerprint_note(Scene *scene, const Json *json, uint64_t meaning) {
    const uintptr_t key = address(json);
    int *index = table_slot(&scene->meaning_of, &key, sizeof key);
    if (*index == TABLE_ABSENT) {
        *index = (int)scene->meanings.count;
        ARRAY_PUSH(scene->meanings, meaning);
    }
}

void fingerprint_note_order(Scene *scene, const Json *block) {
    uint64_t order = 0;
    JSON_FOR_EACH (member, block)
        order = is_ignored_key(member->string) ? order : digest_string(order, member->string);
    fingerprint_note(scene, block, order);
}

// A file that cannot be read is reported by the frame that needs it.
static void read_sequence(const char *pattern) {
    FileSequence files;
    Text path = {0}, content = {0};
    Error ignored;
    const bool found = sequence_open(&files, pattern, &ignored);
    for (long number = files.first; found && number <= files.last; number++) {
        text_clear(&content);
        file_read(sequence_path(&files, number, &path), PTRDIFF_MAX, &content, &ignored);
    }
    sequence_free(&files);
    text_free(&path);
    text_free(&content);
}

void *fingerprint_load(const FileKind *kind, const char *path, uint64_t *digest, Error *error) {
    *digest = digest_string(0, path_extension(path));
    uint64_t *outer = file_digest_reads(digest);
    void *content = kind->load(path, error);
    if (content && sequence_is_pattern(path))
        read_sequence(path);
    file_digest_reads(outer);
    return content;
}

// A walk over JSON. For physics it goes on to the definitions that the text names.
typedef struct Walk {
    const Scene *scene;
    bool for_physics;
    Table named;                      // the definitions that have been met, by address
    ARRAY(const Json *) pending;      // those still to be walked
    Table vars, textures, prototypes; // positions in `definitions`, by name
    ARRAY(const Json *) definitions;
    bool uses_duration, uses_camera;
} Walk;

static void list_definitions(Walk *walk, const char *key, Table *names) {
    const Json *map = json_member(walk->scene->document.root, key);
    for (const Json *member = cJSON_IsObject(map) ? map->child : NULL; member; member = member->next) {
        *table_slot(names, member->string, strlen(member->string)) = (int)walk->definitions.count;
        ARRAY_PUSH(walk->definitions, member);
    }
}

static void follow(Walk *walk, const Table *names, const char *name, size_t length) {
    const int index = table_get(names, name, length);
    if (index != TABLE_ABSENT && ++*table_slot(&walk->named, &index, sizeof index) == 0)
        ARRAY_PUSH(walk->pending, walk->definitions.items[index]);
}

// A word that only happens to be a name makes the digest stricter than need be, which is safe.
static void follow_names(Walk *walk, const char *string) {
    follow(walk, &walk->textures, string, strlen(string));
    follow(walk, &walk->prototypes, string, strlen(string));
    for (const char *at = strchr(string, '='); at && *at;) {
        const size_t length = expression_name_length(at);
        follow(walk, &walk->vars, at, length);
        at += length ? length : 1;
    }
}

static uint64_t digest_json(Walk *walk, const Json *json, const char *skipped_key);

// A sum, so that their order plays no part.
static uint64_t digest_members(Walk *walk, const Json *block, const char *skipped_key) {
    uint64_t sum = 0;
    JSON_FOR_EACH (member, block) {
        const char *key = member->string;
        if (!is_ignored_key(key) && !(skipped_key && strcmp(key, skipped_key) == 0) &&
            !(walk->for_physics && strcmp(key, "material") == 0))
            sum += digest_word(digest_string(0, key), digest_json(walk, member, NULL));
    }
    walk->uses_camera |= json_member(block, "screen_rate") != NULL;
    walk->uses_duration |= json_member(block, "path") && !json_member(block, "end");
    return sum;
}

static uint64_t digest_json(Walk *walk, const Json *json, const char *skipped_key) {
    if (!json)
        return 0;
    uint64_t digest = (uint64_t)(json->type & 0xff);
    if (cJSON_IsNumber(json))
        return digest_number(digest, json->valuedouble);
    const uintptr_t key = address(json);
    const int meaning = table_get(&walk->scene->meaning_of, &key, sizeof key);
    if (meaning != TABLE_ABSENT)
        digest = digest_word(digest, walk->scene->meanings.items[meaning]);
    if (cJSON_IsString(json) && walk->for_physics)
        follow_names(walk, json->valuestring);
    if (cJSON_IsString(json)) // the meaning of a path is the file, wherever that lies
        return meaning != TABLE_ABSENT && !strchr(json->valuestring, '=')
                   ? digest
                   : digest_string(digest, json->valuestring);
    if (cJSON_IsObject(json))
        return digest_word(digest, digest_members(walk, json, skipped_key));
    for (const Json *item = cJSON_IsArray(json) ? json->child : NULL; item; item = item->next)
        digest = digest_word(digest, digest_json(walk, item, NULL));
    return digest;
}

uint64_t fingerprint_picture(const Scene *scene) {
    return digest_word(digest_string(scene->unnamed_files, VERSION),
                       digest_json(&(Walk){scene}, scene->document.root, NULL));
}

typedef enum { ROLE_NONE, ROLE_POSE, ROLE_WITH_CHILDREN } Role;

// The nodes that physics may meet.
typedef struct Circle {
    const Scene *scene;
    Role *roles;
    ARRAY(int) pending;
} Circle;

static void draw_in(Circle *circle, int node, Role role) {
    if (node == NO_NODE || circle->roles[node] >= role)
        return;
    circle->roles[node] = role;
    ARRAY_PUSH(circle->pending, node);
}

static void close_circle(Circle *circle) {
    const Scene *scene = circle->scene;
    while (circle->pending.count) {
        const int index = circle->pending.items[--circle->pending.count];
        const Node *node = &scene->nodes.items[index];
        draw_in(circle, node->group, ROLE_POSE);
        draw_in(circle, node->parent, ROLE_POSE);
        for (size_t i = 0; i < scene_dependency_count(scene, index); i++)
            draw_in(circle, scene_dependency(scene, index, i), ROLE_POSE);
        for (size_t slot = 0; node->family != FAMILY_JOINT && slot < node->entity->references.count; slot++)
            draw_in(circle, scene_links(scene, index)[slot], ROLE_WITH_CHILDREN);
        for (int child = index + 1; circle->roles[index] == ROLE_WITH_CHILDREN && child < node->end;) {
            draw_in(circle, child, ROLE_WITH_CHILDREN);
            child = scene->nodes.items[child].end > child ? scene->nodes.items[child].end : child + 1;
        }
    }
}

static void draw_in_physics(Circle *circle) {
    const Scene *scene = circle->scene;
    const List *cuts = &((const SceneRoot *)scene->root.values)->cuts;
    bool *of_a_cut = memory_zeroed(scene->references.count, sizeof *of_a_cut);
    for (size_t i = 0; i < cuts->count; i++)
        of_a_cut[((const Cut *)cuts->items)[i].camera.slot] = true;
    for (size_t slot = 0; slot < scene->references.count; slot++)
        draw_in(circle, of_a_cut[slot] ? NO_NODE : scene_links(scene, NO_NODE)[slot], ROLE_WITH_CHILDREN);
    free(of_a_cut);
    for (int i = 0; i < (int)scene->nodes.count; i++)
        if (scene_is_physical(&scene->nodes.items[i]))
            draw_in(circle, i, ROLE_WITH_CHILDREN);
}

// Saved state refers to bodies and colliders by their nodes, so their numbers count.
static uint64_t digest_circle(Walk *walk, Circle *circle) {
    close_circle(circle);
    uint64_t digest = 0, written = 0;
    const Json *source = NULL;
    for (size_t i = 0; i < walk->scene->nodes.count; i++) {
        const Node *node = &walk->scene->nodes.items[i];
        if (circle->roles[i] == ROLE_NONE || node->family == FAMILY_JOINT)
            continue;
        if (node->entity->source != source)
            written = digest_json(walk, source = node->entity->source, "children");
        const bool numbered = node->family == FAMILY_OBJECT && scene_is_physical(node);
        const int place[] = {numbered ? (int)i : NO_NODE, node->end - (int)i, node->copy, node->sowing};
        digest = digest_bytes(digest_word(digest, written), place, sizeof place);
        digest = digest_string(digest, node->name ? node->name : "");
        walk->uses_camera |= node->family == FAMILY_CAMERA;
    }
    return digest;
}

static uint64_t digest_pending(Walk *walk) {
    uint64_t sum = 0;
    while (walk->pending.count) {
        const Json *definition = walk->pending.items[--walk->pending.count];
        sum += digest_word(digest_string(0, definition->string), digest_json(walk, definition, NULL));
    }
    return sum;
}

uint64_t fingerprint_physics(const Scene *scene) {
    const SceneRoot *root = scene->root.values;
    Walk walk = {scene, .for_physics = true};
    list_definitions(&walk, "vars", &walk.vars);
    list_definitions(&walk, "textures", &walk.textures);
    list_definitions(&walk, "prototypes", &walk.prototypes);
    Circle circle = {scene, memory_zeroed(scene->nodes.count, sizeof *circle.roles)};
    draw_in_physics(&circle);

    uint64_t digest = digest_number(scene->unnamed_files, scene->fps);
    digest = digest_word(digest, digest_json(&walk, json_member(scene->document.root, "physics"), NULL));
    digest = digest_word(digest, digest_circle(&walk, &circle));
    digest = digest_word(digest, digest_pending(&walk));
    if (walk.uses_camera) {
        for (int i = 0; i < (int)scene->nodes.count; i++)
            draw_in(&circle, scene->nodes.items[i].family == FAMILY_CAMERA ? i : NO_NODE, ROLE_POSE);
        digest = digest_word(digest, digest_circle(&walk, &circle));
        digest = digest_word(digest, digest_json(&walk, json_member(scene->document.root, "cuts"), NULL));
        digest = digest_word(digest, digest_pending(&walk));
        digest = digest_number(digest, (double)root->image.width / root->image.height);
    }
    if (walk.uses_duration)
        digest = digest_number(digest, root->timeline.duration > 0 ? root->timeline.duration : 0);

    free(circle.roles);
    free(circle.pending.items);
    free((void *)walk.pending.items);
    free((void *)walk.definitions.items);
    table_free(&walk.named);
    table_free(&walk.vars);
    table_free(&walk.textures);
    table_free(&walk.prototypes);
    return digest;
}
