#include "import/mocap.h"

#include "import/reading.h"
#include "import/scanner.h"

#include <inttypes.h>

enum { MOST_COLUMNS = 9 }; // of one joint

// One number of each frame.
typedef struct Column {
    int node, axis;
    ChannelKind kind;
} Column;

typedef struct MocapReader {
    Scanner scanner;
    Model *model;
    ARRAY(Column) columns;
    ARRAY(float) numbers; // frame after frame
} MocapReader;

static Word next_word(Scanner *scanner) {
    scanner_find_content(scanner);
    return scanner_word(scanner);
}

// Passes the text if it comes next, in any letter case, whatever follows it.
static bool accept(Scanner *scanner, const char *text) {
    const bool found = scanner_find_content(scanner) && strncasecmp(scanner->at, text, strlen(text)) == 0;
    scanner->at += found ? strlen(text) : 0;
    return found;
}

static bool expect(Scanner *scanner, const char *text, const char *expected, Error *error) {
    return accept(scanner, text) || scanner_unexpected(scanner, expected, error);
}

static bool read_number(Scanner *scanner, double *number, Error *error) {
    float narrow;
    return scanner_number(scanner, number, error) && reading_narrow(*number, &narrow, error);
}

static bool read_columns(MocapReader *reader, int node, Error *error) {
    static const char *const KINDS[] = {"position", "rotation", "scale"};
    Scanner *scanner = &reader->scanner;
    int64_t count;
    if (!scanner_integer(scanner, &count, error))
        return false;
    if (count < 0 || count > MOST_COLUMNS)
        return error_input(error, "a joint has from 0 to %d channels, not %" PRId64, MOST_COLUMNS, count);
    for (int64_t i = 0; i < count; i++) {
        const Word word = next_word(scanner);
        const int axis = word.length ? (word.start[0] | 0x20) - 'x' : -1;
        size_t kind = axis >= 0 && axis < 3 ? 0 : COUNT_OF(KINDS);
        while (kind < COUNT_OF(KINDS) && !word_is_like((Word){word.start + 1, word.length - 1}, KINDS[kind]))
            kind++;
        scanner->at = kind == COUNT_OF(KINDS) ? word.start : scanner->at;
        if (kind == COUNT_OF(KINDS))
            return scanner_unexpected(scanner, "a channel such as Xposition or Zrotation", error);
        ARRAY_PUSH(reader->columns, (Column){node, axis, (ChannelKind)kind});
    }
    return true;
}

// From its name, which may have spaces, to its first child.
static bool open_joint(MocapReader *reader, int parent, bool is_end, Error *error) {
    Scanner *scanner = &reader->scanner;
    Model *model = reader->model;
    if (model->nodes.count == MODEL_MAX_NODES)
        return error_input(error, "more than the limit of %d joints", MODEL_MAX_NODES);
    const Word written = scanner_phrase(scanner, "{");
    const char *name =
        is_end ? arena_printf(&model->arena, "%.*s_end", MODEL_LONGEST_NAME, model->nodes.items[parent].name)
               : arena_substring(&model->arena, written.start, written.length);
    ModelNode node = model_node(name, parent);
    node.is_joint = true;
    Vec3 *offset = &node.rest.translation;
    if (!expect(scanner, "{", "\"{\"", error) || !expect(scanner, "OFFSET", "OFFSET", error) ||
        !read_number(scanner, &offset->x, error) || !read_number(scanner, &offset->y, error) ||
        !read_number(scanner, &offset->z, error))
        return false;
    ARRAY_PUSH(model->nodes, node);
    return !accept(scanner, "CHANNELS") || read_columns(reader, (int)model->nodes.count - 1, error);
}

static bool read_hierarchy(MocapReader *reader, Error *error) {
    Scanner *scanner = &reader->scanner;
    const Model *model = reader->model;
    if (!expect(scanner, "HIERARCHY", "HIERARCHY, which starts a BVH file", error))
        return false;
    for (int open = MODEL_NONE;;) {
        const bool inside = open != MODEL_NONE;
        if (!inside && model->nodes.count && accept(scanner, "MOTION"))
            return true;
        if (inside && accept(scanner, "}")) {
            open = model->nodes.items[open].parent;
            continue;
        }
        const bool is_end = inside && accept(scanner, "End");
        if (!is_end && !expect(scanner, inside ? "JOINT" : "ROOT",
                               inside ? "JOINT, End Site or \"}\"" : "ROOT or MOTION", error))
            return false;
        if (!open_joint(reader, open, is_end, error))
            return false;
        open = (int)model->nodes.count - 1;
    }
}

static bool read_row(MocapReader *reader, Error *error) {
    Scanner *scanner = &reader->scanner;
    for (size_t i = 0; i < reader->columns.count; i++) {
        double number;
        if (!scanner_has_more(scanner))
            return error_input(error, "the frame has %zu numbers for %zu channels; was the file cut short?",
                               i, reader->columns.count);
        if (!read_number(scanner, &number, error))
            return false;
        ARRAY_PUSH(reader->numbers, (float)number);
    }
    return !scanner_has_more(scanner) ||
           error_input(error, "the frame has more numbers than the %zu channels", reader->columns.count);
}

// Exporters are often one out in their count of frames. The rows that are there decide.
static bool read_motion(MocapReader *reader, size_t *frames, double *step, Error *error) {
    Scanner *scanner = &reader->scanner;
    int64_t declared;
    if (!expect(scanner, "Frames", "\"Frames:\"", error) || !expect(scanner, ":", "\":\"", error) ||
        !scanner_integer(scanner, &declared, error) || !expect(scanner, "Frame", "\"Frame Time:\"", error) ||
        !expect(scanner, "Time", "\"Frame Time:\"", error) || !expect(scanner, ":", "\":\"", error) ||
        !read_number(scanner, step, error))
        return false;
    if (!(*step >= 1e-6) && declared > 1)
        return error_input(error, "the frame time is %g; write the seconds between frames, such as 0.0333333",
                           *step);
    for (*frames = 0; scanner_find_content(scanner) && *scanner->at != '\x1a'; ++*frames)
        if (!read_row(reader, error))
            return false;
    if (reader->columns.count && llabs((int64_t)*frames - declared) > 1)
        return error_input(error,
                           "the header counts %" PRId64 " frames, but there are %zu; was the file cut short?",
                           declared, *frames);
    *step = scalar_max(*step, 1e-6);
    return true;
}

// Rotations apply in the order listed, each in the frame that those before it have turned.
static void write_key(const Column *columns, const float *row, size_t count, const JointPose *rest,
                      ChannelKind kind, float *key) {
    const Vec3 start = kind == CHANNEL_SCALE ? rest->scale : rest->translation;
    double vector[] = {start.x, start.y, start.z};
    Quat turn = quat_identity();
    for (size_t i = 0; i < count; i++) {
        const int axis = columns[i].axis;
        if (columns[i].kind == kind && kind == CHANNEL_ROTATION)
            turn = quat_multiply(turn, quat_from_axis_angle(vec3_unit_axis(axis), scalar_radians(row[i])));
        else if (columns[i].kind == kind)
            vector[axis] = row[i];
    }
    const double parts[] = {turn.x, turn.y, turn.z, turn.w};
    for (int i = 0; i < (kind == CHANNEL_ROTATION ? 4 : 3); i++)
        key[i] = (float)(kind == CHANNEL_ROTATION ? parts[i] : vector[i]);
}

static void make_clip(MocapReader *reader, size_t frames, double step) {
    Model *model = reader->model;
    const size_t total = reader->columns.count;
    float *times = arena_alloc(&model->arena, frames, sizeof *times);
    for (size_t i = 0; i < frames; i++)
        times[i] = (float)((double)i * step);
    Clip clip = {"motion", times[frames - 1], arena_alloc(&model->arena, total, sizeof(Channel))};
    for (size_t first = 0, count; first < total; first += count) {
        const Column *columns = &reader->columns.items[first];
        unsigned kinds = 0;
        for (count = 0; first + count < total && columns[count].node == columns->node; count++)
            kinds |= 1U << columns[count].kind;
        for (ChannelKind kind = CHANNEL_TRANSLATION; kind <= CHANNEL_SCALE; kind++) {
            if (!(kinds >> kind & 1))
                continue;
            const size_t width = kind == CHANNEL_ROTATION ? 4 : 3;
            float *values = arena_alloc(&model->arena, frames, width * sizeof *values);
            for (size_t i = 0; i < frames; i++)
                write_key(columns, reader->numbers.items + i * total + first, count,
                          &model->nodes.items[columns->node].rest, kind, values + i * width);
            clip.channels[clip.channel_count++] =
                (Channel){columns->node, kind, CHANNEL_LINEAR, frames, width, times, values};
        }
    }
    ARRAY_PUSH(model->clips, clip);
}

bool mocap_parse(const Text *content, const char *path, Model *model, Error *error) {
    MocapReader reader = {scanner_start(content), model};
    size_t frames = 0;
    double step = 0;
    const bool done = read_hierarchy(&reader, error) && read_motion(&reader, &frames, &step, error);
    if (done && frames)
        make_clip(&reader, frames, step);
    if (done)
        model_finish(model);
    else
        error_prefix(error, "%s:%zu: ", path, reader.scanner.line);
    free(reader.columns.items);
    free(reader.numbers.items);
    return done;
}
