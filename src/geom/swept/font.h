// TrueType fonts, read by stb_truetype once they are known to be safe for it. Lengths are in ems.
#pragma once

#include "base/param.h"
#include "geom/swept/drawing.h"

typedef struct Font Font;

// Loads a Font. Of a collection, it takes the first.
extern const FileKind FONT_FILE;
// The first of some common fonts that this machine has. Release it through FONT_FILE.
Font *font_load_default(Error *error);

// 0 if the font lacks the character.
int font_glyph(const Font *font, uint32_t code_point);
double font_advance(const Font *font, int glyph);
double font_kerning(const Font *font, int left, int right);
double font_line_height(const Font *font);
double font_cap_height(const Font *font);
// Draws the glyph with its origin at a place. Fails if its data is damaged.
bool font_draw(const Font *font, int glyph, Vec3 origin, Drawing *drawing);
