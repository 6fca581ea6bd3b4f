// Solid lettering, upright and facing +Z.
#include "base/text.h"
#include "geom/swept/extrude.h"
#include "geom/swept/fill.h"
#include "geom/swept/font.h"
#include "geom/swept/shapes.h"

enum { MOST_CHARACTERS = 4000 };

typedef enum { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Align;
typedef enum { ALIGN_TOP, ALIGN_MIDDLE, ALIGN_BOTTOM, ALIGN_BASELINE } VerticalAlign;

typedef struct Lettering {
    const char *text;
    const void *font; // a Font
    double size, depth, bevel, letter_spacing, line_spacing;
    int align, vertical_align, segments, bevel_segments;
    bool kerning;
} Lettering;

static const Param PARAMS[] = {
    {PARAM(Lettering, text, STRING, "\"Text\"", "What it says; \\n starts a new line")},
    {PARAM(Lettering, font, FILE, NULL,
           "A TrueType file; DejaVu Sans or another common font of this machine if left out"),
     .file = &FONT_FILE},
    {PARAM(Lettering, size, NUMBER, "1", "The font's em; capitals are about 0.7 of it"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(Lettering, depth, NUMBER, NULL, "Full thickness along z; a fifth of the size if left out"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Lettering, bevel, NUMBER, "0", BEVEL_HELP), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Lettering, bevel_segments, INT, NULL, BEVEL_SEGMENTS_HELP), RANGE(1, BEVEL_MAX_SEGMENTS)},
    {PARAM(Lettering, align, ENUM, "\"center\"", "The part of each line that is at x = 0"),
     CHOICES("left", "center", "right")},
    {PARAM(Lettering, vertical_align, ENUM, "\"middle\"",
           "What is at y = 0: the top of the capitals, the last baseline, halfway between them, or the first "
           "baseline"),
     CHOICES("top", "middle", "bottom", "baseline")},
    {PARAM(Lettering, letter_spacing, NUMBER, "0", "Added between characters, as a share of the size"),
     RANGE(-1, 100)},
    {PARAM(Lettering, line_spacing, NUMBER, "1", "Multiplies the font's distance between lines"),
     RANGE(0, 100)},
    {PARAM(Lettering, kerning, BOOL, "true", "Move pairs such as AV together, as the font advises")},
    {SEGMENTS_PARAM(Lettering, 1, "Straight pieces in each curve of a letter")},
};

typedef struct Placed {
    int glyph;
    uint32_t code_point;
    Vec3 origin;
} Placed;

typedef struct Layout {
    ARRAY(Placed) glyphs;
    size_t line_start;
    double x, y;
} Layout;

static bool complain_of_glyph(uint32_t code_point, const char *problem, Complaint *complaint) {
    Text shown = {0};
    if (code_point >= 0xa0 || (code_point > ' ' && code_point < 0x7f)) {
        text_add(&shown, "\"");
        text_add_utf8(&shown, code_point);
        text_add(&shown, "\", ");
    }
    param_format_complaint(complaint, "text", "the font %s %sU+%04X; remove it, or name another \"font\"",
                           problem, text_string(&shown), code_point);
    text_free(&shown);
    return false;
}

static void end_line(const Lettering *lettering, Layout *layout) {
    for (; layout->line_start < layout->glyphs.count; layout->line_start++)
        layout->glyphs.items[layout->line_start].origin.x -= layout->x * lettering->align / ALIGN_RIGHT;
    layout->x = 0;
}

static bool lay_out(const Lettering *lettering, const Font *font, Layout *layout, Complaint *complaint) {
    size_t count = 0;
    for (const char *at = lettering->text; *at;) {
        unsigned code_point;
        const size_t length = text_read_utf8(at, &code_point);
        at += length;
        if (!length)
            return param_complain(complaint, "text", "this is not valid UTF-8; save it in that encoding");
        if (++count > MOST_CHARACTERS)
            return param_complain(complaint, "text",
                                  "has more than the limit of %d characters; split it among several objects",
                                  MOST_CHARACTERS);
        if (code_point == '\n') {
            end_line(lettering, layout);
            layout->y -= font_line_height(font) * lettering->line_spacing;
        }
        if (code_point == '\n' || (code_point == '\r' && *at == '\n'))
            continue;
        const int glyph = font_glyph(font, code_point);
        if (!glyph)
            return complain_of_glyph(code_point, "has no glyph for", complaint);
        const double advance = font_advance(font, glyph);
        if (layout->glyphs.count > layout->line_start && advance != 0) { // an accent stays on its letter
            const int previous = layout->glyphs.items[layout->glyphs.count - 1].glyph;
            layout->x +=
                lettering->letter_spacing + (lettering->kerning ? font_kerning(font, previous, glyph) : 0);
        }
        ARRAY_PUSH(layout->glyphs, (Placed){glyph, code_point, {layout->x, layout->y, 0}});
        layout->x += advance;
    }
    end_line(lettering, layout);
    return true;
}

static bool draw_text(const Lettering *lettering, const Font *font, Drawing *drawing, Complaint *complaint) {
    Layout layout = {0};
    bool sound = lay_out(lettering, font, &layout, complaint);
    const double top = font_cap_height(font);
    const double levels[] = {[ALIGN_TOP] = top,
                             [ALIGN_MIDDLE] = (top + layout.y) / 2,
                             [ALIGN_BOTTOM] = layout.y,
                             [ALIGN_BASELINE] = 0};
    for (size_t i = 0; sound && i < layout.glyphs.count; i++) {
        Placed placed = layout.glyphs.items[i];
        placed.origin.y -= levels[lettering->vertical_align];
        if (!font_draw(font, placed.glyph, placed.origin, drawing))
            sound = complain_of_glyph(placed.code_point, "has a damaged or unsupported glyph for", complaint);
        else if (drawing->strokes.count > DRAWING_MAX_STROKES)
            sound = param_complain(
                complaint, "text",
                "has more than the limit of %d lines and curves; split it among several objects",
                DRAWING_MAX_STROKES);
    }
    free(layout.glyphs.items);
    return sound;
}

typedef struct Drawn {
    const Lettering *lettering;
    Drawing drawing; // in ems
} Drawn;

// All the glyphs are filled together, so that those that overlap become one solid.
static bool build_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    const Drawn *drawn = values;
    const Lettering *lettering = drawn->lettering;
    const Extrusion extrusion = {.height = scalar_or(lettering->depth, lettering->size / 5),
                                 .bevel = lettering->bevel,
                                 .taper = {1, 1},
                                 .bevel_segments = lettering->bevel_segments,
                                 .axis = EXTRUDE_Z};
    Flattening flattening = detail_flattening(detail, lettering->size, lettering->segments);
    flattening.tolerance /= lettering->size;
    flattening.degrees *= 2; // letters are many and small, and the tolerance looks after those seen close up
    Outline outline = {0};
    bool sound = drawing_flatten(&drawn->drawing, &flattening, &outline) ||
                 detail_exceed(detail, "points in an outline", OUTLINE_MAX_POINTS, complaint);
    sound = sound && outline_fill(&outline, FILL_NONZERO, detail, complaint);
    outline_transform(&outline, (Vec2){lettering->size, lettering->size}, (Vec2){0, 0});
    sound = sound && extrude_outline(&outline, &extrusion, detail, mesh, complaint);
    outline_free(&outline);
    return sound;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Lettering *lettering = input->values;
    Error error;
    Font *fallback = lettering->font ? NULL : font_load_default(&error);
    if (!lettering->font && !fallback)
        return param_complain(complaint, "", "%s", error.message);
    Drawn drawn = {lettering};
    bool sound = draw_text(lettering, fallback ? fallback : lettering->font, &drawn.drawing, complaint);
    if (sound && (float)lettering->size > 0)
        sound = detail_build(build_mesh, &(ShapeInput){.values = &drawn, .tolerance = input->tolerance},
                             geometry, complaint);
    free(drawn.drawing.strokes.items);
    if (fallback)
        FONT_FILE.release(fallback);
    return sound;
}

const ShapeType SHAPE_TEXT = {
    .params = {"text", "Solid lettering, upright and facing +Z", PARAM_TABLE(Lettering, PARAMS)},
    .build = build,
    .tessellated = true};
