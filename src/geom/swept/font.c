// stb_truetype follows offsets and counts without checking them. Those of 16 bits cannot take it further than
// the zeros that are kept after the file; each wider one, and each that it writes by, is checked here.
#include "geom/swept/font.h"

#include "base/bytes.h"
#include "base/file.h"

#include <stb_truetype.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 128 << 20,
    PADDING = 2 << 20,
    MOST_COMPONENTS = 64, // of a glyph, at any depth
    MOST_KERNING_TABLES = 10000,
};

// A part of the file.
typedef struct Extent {
    size_t start, length;
} Extent;

struct Font {
    unsigned char *bytes;
    size_t length, directory;
    stbtt_fontinfo info;
    Extent outlines;
    double em; // in the font's units
};

static size_t read16(const Font *font, size_t at) {
    return bytes_big_16(font->bytes + at);
}

static size_t read32(const Font *font, size_t at) {
    return bytes_big_32(font->bytes + at);
}

static bool has_tag(const Font *font, size_t at, const char *tag) {
    return memcmp(font->bytes + at, tag, 4) == 0;
}

static Extent table_at(const Font *font, size_t index) {
    const size_t record = font->directory + 12 + 16 * index;
    return (Extent){read32(font, record + 8), read32(font, record + 12)};
}

static Extent find_table(const Font *font, const char *tag) {
    for (size_t i = 0; i < read16(font, font->directory + 4); i++)
        if (has_tag(font, font->directory + 12 + 16 * i, tag))
            return table_at(font, i);
    return (Extent){0, 0};
}

static bool has_sound_map(const Font *font) {
    const Extent map = find_table(font, "cmap");
    const size_t start = (unsigned)font->info.index_map, end = map.start + map.length;
    if (start < map.start || start + 8 > end)
        return false;
    const size_t format = read16(font, start);
    if (format == 12 || format == 13)
        return start + 16 + 12 * read32(font, start + 12) <= end;
    return format == 0 || format == 4 || format == 6;
}

// Kerning by class is the one place where two 16-bit numbers are multiplied.
static bool has_sound_kerning(const Font *font) {
    enum { PAIRS = 2, BY_CLASS = 2 };
    const Extent table = find_table(font, "GPOS");
    const size_t list = table.start + read16(font, table.start + 8);
    size_t total = 0;
    for (size_t i = 0; table.start && i < read16(font, list); i++) {
        const size_t lookup = list + read16(font, list + 2 + 2 * i);
        for (size_t k = 0; read16(font, lookup) == PAIRS && k < read16(font, lookup + 4); k++) {
            const size_t pairs = lookup + read16(font, lookup + 6 + 2 * k);
            const size_t size = 2 * read16(font, pairs + 12) * read16(font, pairs + 14);
            if (++total > MOST_KERNING_TABLES ||
                (read16(font, pairs) == BY_CLASS && read16(font, pairs + 4) == 4 &&
                 pairs + size > table.start + table.length))
                return false;
        }
    }
    return true;
}

// What is wrong with the file, or NULL.
static const char *open_font(Font *font) {
    static const char CUT[] = "is cut short or damaged; get a whole copy of the font";
    font->directory = has_tag(font, 0, "ttcf") ? read32(font, 12) : 0;
    if (font->directory > font->length)
        return CUT;
    if (has_tag(font, 0, "wOFF") || has_tag(font, 0, "wOF2"))
        return "is a compressed web font; use its .ttf file";
    if (has_tag(font, font->directory, "OTTO"))
        return "has PostScript outlines; use the font's .ttf file, or convert it to TrueType";
    if (read32(font, font->directory) != 0x10000 && !has_tag(font, font->directory, "true"))
        return "is not a TrueType font; name a .ttf or .ttc file";
    const size_t table_count = read16(font, font->directory + 4);
    if (!table_count || font->directory + 12 + 16 * table_count > font->length)
        return CUT;
    for (size_t i = 0; i < table_count; i++)
        if (!table_at(font, i).start || table_at(font, i).start + table_at(font, i).length > font->length)
            return CUT;
    font->outlines = find_table(font, "glyf");
    if (!font->outlines.start)
        return "has no outlines; use a font that is not made of bitmaps";
    const Extent head = find_table(font, "head"), hhea = find_table(font, "hhea"),
                 maxp = find_table(font, "maxp");
    const size_t wide = read16(font, head.start + 50), metrics = read16(font, hhea.start + 34);
    font->em = (double)read16(font, head.start + 18);
    if (head.length < 54 || hhea.length < 36 || maxp.length < 6 || font->em < 16 || wide > 1 || !metrics ||
        find_table(font, "hmtx").length < 4 * metrics ||
        find_table(font, "loca").length < (read16(font, maxp.start + 4) + 1) * (2 << wide))
        return CUT;
    if (!stbtt_InitFont(&font->info, font->bytes, (int)font->directory))
        return "has no table of Unicode characters; use another font";
    return has_sound_map(font) && has_sound_kerning(font) ? NULL : CUT;
}

static void release_font(void *loaded) {
    free(((Font *)loaded)->bytes);
    free(loaded);
}

static void *load_font(const char *path, Error *error) {
    Text content = {0};
    if (!file_read(path, LARGEST_FILE, &content, error)) {
        text_free(&content);
        return NULL;
    }
    Font *font = memory_zeroed(1, sizeof *font);
    font->length = content.length;
    font->bytes = memcpy(memory_zeroed(content.length + PADDING, 1), text_string(&content), content.length);
    text_free(&content);
    const char *problem = open_font(font);
    if (!problem)
        return font;
    error_format(error, ERROR_INPUT, "\"%s\" %s", path, problem);
    release_font(font);
    return NULL;
}

const FileKind FONT_FILE = {load_font, release_font};

Font *font_load_default(Error *error) {
    static const char *const PATHS[] = {
        "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
        "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
        "/usr/share/fonts/dejavu/DejaVuSans.ttf",
        "/usr/share/fonts/TTF/DejaVuSans.ttf",
        "/usr/share/fonts/truetype/DejaVuSans.ttf",
        "/usr/local/share/fonts/dejavu/DejaVuSans.ttf",
        "/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf",
        "/usr/share/fonts/liberation-sans/LiberationSans-Regular.ttf",
        "/usr/share/fonts/liberation/LiberationSans-Regular.ttf",
        "/usr/share/fonts/truetype/noto/NotoSans-Regular.ttf",
        "/System/Library/Fonts/Supplemental/Arial.ttf",
    };
    for (size_t i = 0; i < COUNT_OF(PATHS); i++)
        if (access(PATHS[i], R_OK) == 0)
            return load_font(PATHS[i], error);
    error_format(
        error, ERROR_INPUT,
        "no common font is installed; name a .ttf file in \"font\", or install DejaVu Sans (on Debian, the "
        "package fonts-dejavu-core)");
    return NULL;
}

int font_glyph(const Font *font, uint32_t code_point) {
    const int glyph = stbtt_FindGlyphIndex(&font->info, (int)code_point);
    return glyph > 0 && glyph < font->info.numGlyphs ? glyph : 0;
}

double font_advance(const Font *font, int glyph) {
    int advance;
    stbtt_GetGlyphHMetrics(&font->info, glyph, &advance, NULL);
    return advance / font->em;
}

// The library reads only some forms of the newer table, and then ignores the older one.
double font_kerning(const Font *font, int left, int right) {
    stbtt_fontinfo older = font->info;
    older.gpos = 0;
    const int kerning = stbtt_GetGlyphKernAdvance(&font->info, left, right);
    return (kerning ? kerning : stbtt_GetGlyphKernAdvance(&older, left, right)) / font->em;
}

double font_line_height(const Font *font) {
    int ascent, descent, gap;
    stbtt_GetFontVMetrics(&font->info, &ascent, &descent, &gap);
    return (ascent - descent + gap) / font->em;
}

static bool is_sound_simple(const Font *font, size_t start, size_t end) {
    enum { ON_CURVE = 1, SHORT_X = 2, SHORT_Y = 4, REPEAT = 8, SAME_X = 16, SAME_Y = 32 };
    const size_t contours = read16(font, start);
    size_t at = start + 10, count = 0, last_first = 0, flags = 0, coordinates = 0;
    for (size_t i = 0; i < contours; i++, at += 2) {
        if (read16(font, at) < count)
            return false;
        last_first = count;
        count = read16(font, at) + 1;
    }
    at += 2 + read16(font, at);
    for (size_t done = 0, run; done < count; done += run) {
        flags = font->bytes[at++];
        run = flags & REPEAT ? 1 + font->bytes[at++] : 1;
        coordinates += run * ((flags & SHORT_X  ? 1
                               : flags & SAME_X ? 0
                                                : 2) +
                              (flags & SHORT_Y  ? 1
                               : flags & SAME_Y ? 0
                                                : 2));
    }
    // The library looks past a contour's first point if that is off the curve.
    return at + coordinates <= end && (count - last_first > 1 || flags & ON_CURVE);
}

static bool is_sound_glyph(const Font *font, size_t glyph, int *components) {
    enum { WORDS = 1, OFFSETS = 2, SCALE = 8, MORE = 32, TWO_SCALES = 64, MATRIX = 128 };
    if (glyph >= (size_t)font->info.numGlyphs || ++*components > MOST_COMPONENTS)
        return false;
    size_t ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = font->outlines.start + (font->info.indexToLocFormat
                                              ? read32(font, font->info.loca + 4 * (glyph + i))
                                              : 2 * read16(font, font->info.loca + 2 * (glyph + i)));
    if (ends[0] == ends[1])
        return true;
    if (ends[0] + 10 > ends[1] || ends[1] > font->outlines.start + font->outlines.length)
        return false;
    if (read16(font, ends[0]) < 0x8000)
        return !read16(font, ends[0]) || is_sound_simple(font, ends[0], ends[1]);
    for (size_t at = ends[0] + 10, flags = MORE; flags & MORE;) {
        flags = read16(font, at);
        if (!(flags & OFFSETS) || !is_sound_glyph(font, read16(font, at + 2), components))
            return false;
        at += (flags & WORDS ? 8 : 6) + (flags & SCALE ? 2 : flags & TWO_SCALES ? 4 : flags & MATRIX ? 8 : 0);
        if (at > ends[1])
            return false;
    }
    return true;
}

double font_cap_height(const Font *font) {
    const int glyph = font_glyph(font, 'H');
    int top = 0;
    if (glyph && is_sound_glyph(font, glyph, &(int){0}))
        stbtt_GetGlyphBox(&font->info, glyph, NULL, NULL, NULL, &top);
    return top > 0 ? top / font->em : 0.7;
}

bool font_draw(const Font *font, int glyph, Vec3 origin, Drawing *drawing) {
    if (!is_sound_glyph(font, glyph, &(int){0}))
        return false;
    stbtt_vertex *vertices = NULL;
    const int count = stbtt_GetGlyphShape(&font->info, glyph, &vertices);
    for (int i = 0; i < count && drawing->strokes.count <= DRAWING_MAX_STROKES; i++) {
        const stbtt_vertex *vertex = &vertices[i];
        const Vec3 points[] = {vec3_add_scaled(origin, (Vec3){vertex->cx, vertex->cy, 0}, 1 / font->em),
                               vec3_add_scaled(origin, (Vec3){vertex->x, vertex->y, 0}, 1 / font->em)};
        if (vertex->type == STBTT_vmove)
            drawing_move(drawing, points[1]);
        else if (vertex->type == STBTT_vline)
            drawing_stroke(drawing, 1, points + 1, 1);
        else
            drawing_stroke(drawing, 2, points, 1);
    }
    stbtt_FreeShape(&font->info, vertices);
    return true;
}
