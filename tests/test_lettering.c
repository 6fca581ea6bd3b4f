// Lengths are those of DejaVu Sans, whose em is 2048 units.
#include "base/file.h"
#include "geom/swept/font.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/swept.h"

#define DEJAVU "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
#define TEXT "'type': 'text', 'font': '" DEJAVU "'"

enum { STEM = 202, CAPITAL = 1493, ADVANCE_OF_I = 604, LINE = 2384 };

TEST(a_capital_i_is_an_upright_box) {
    expect_near(swept_volume(1, "{" TEXT ", 'text': 'I', 'size': 2048, 'depth': 10}"), STEM * CAPITAL * 10,
                0.01);
    const Bounds bounds = swept_bounds("{'type': 'text', 'text': 'I', 'size': 2048, 'depth': 10}");
    expect_vec3(bounds.max, 1e-3, (Vec3){STEM / 2.0, CAPITAL / 2.0, 5});
}

TEST(lines_are_aligned_spaced_and_kerned) {
    const char *two = TEXT ", 'text': 'I\\r\\nIII', 'size': 2048, 'depth': 2";
    const double bearing = (ADVANCE_OF_I - STEM) / 2.0;
    expect_vec3(swept_bounds("{%s, 'align': 'left', 'vertical_align': 'baseline'}", two).min, 1e-3,
                (Vec3){bearing, -LINE, -1});
    expect_vec3(swept_bounds("{%s, 'align': 'right', 'vertical_align': 'top'}", two).max, 1e-3,
                (Vec3){-bearing, 0, 1});
    expect_vec3(
        swept_bounds("{%s, 'vertical_align': 'bottom', 'line_spacing': 2, 'letter_spacing': 1}", two).max,
        1e-3, (Vec3){ADVANCE_OF_I + 2048 + STEM / 2.0, 2 * LINE + CAPITAL, 1});
    const char *pair = TEXT ", 'text': 'AV', 'size': 2048, 'align': 'left'";
    expect_near(swept_bounds("{%s, 'kerning': false}", pair).max.x - swept_bounds("{%s}", pair).max.x, 131,
                1e-3);
}

TEST(overlapping_glyphs_become_one_solid) {
    expect_near(
        swept_volume(1, "{" TEXT ", 'text': 'II', 'size': 2048, 'depth': 1, 'letter_spacing': -0.25}"),
        (STEM + ADVANCE_OF_I - 512) * CAPITAL, 0.1);
}

TEST(bevels_never_turn_inside_out) {
    const char *sampler = TEXT ", 'text': 'aegkswAHMQR&@%8ç€ŁÅ♥', 'depth': 0.2, 'bevel_segments': 2";
    const double plain = swept_volume(0.01, "{%s}", sampler);
    expect_between(swept_volume(0.01, "{%s, 'bevel': 0.01}", sampler) / plain, 0.98, 0.999);
    expect_between(swept_volume(0.01, "{%s, 'bevel': 1}", sampler) / plain, 0.85, 0.97);
}

TEST(no_size_or_no_letters_gives_nothing) {
    assert_true(bounds_is_empty(swept_bounds("{" TEXT ", 'size': 0}")));
    assert_true(bounds_is_empty(swept_bounds("{" TEXT ", 'text': ' '}")));
}

TEST(missing_glyphs_and_wrong_files_are_refused) {
    expect_contains(swept_mistakes("{" TEXT ", 'text': 'a漢'}"),
                    "text: the font has no glyph for \"漢\", U+6F22");
    Text content = {0};
    Error error;
    assert_true(file_read(DEJAVU, 1 << 24, &content, &error));
    for (size_t length = 5; length < content.length; length = length * 3 + 1) {
        scratch_write_bytes("cut.ttf", content.bytes, length);
        expect_contains(swept_mistakes("{'type': 'text', 'font': 'cut.ttf'}"), "is cut short");
    }
    scratch_write("words.ttf", "not a font");
    expect_contains(swept_mistakes("{'type': 'text', 'font': 'words.ttf'}"), "is not a TrueType font");
    text_free(&content);
}

TEST(damaged_glyphs_are_refused_or_drawn) {
    Text content = {0};
    Error error;
    assert_true(file_read(DEJAVU, 1 << 24, &content, &error));
    Random random = {9};
    for (size_t i = 0; i < 20000; i++) // in the table of outlines
        content.bytes[60000 + random_below(&random, 500000)] = (char)random_below(&random, 256);
    Font *font = FONT_FILE.load(scratch_write_bytes("damaged.ttf", content.bytes, content.length), &error);
    assert_non_null(font);
    int refused = 0;
    for (int glyph = 0; glyph < 5000; glyph++) {
        Drawing drawing = {0};
        refused += !font_draw(font, glyph, vec3_all(0), &drawing);
        free(drawing.strokes.items);
    }
    expect_between(refused, 500, 4500);
    FONT_FILE.release(font);
    text_free(&content);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capital_i_is_an_upright_box),
        cmocka_unit_test(lines_are_aligned_spaced_and_kerned),
        cmocka_unit_test(overlapping_glyphs_become_one_solid),
        cmocka_unit_test(bevels_never_turn_inside_out),
        cmocka_unit_test(no_size_or_no_letters_gives_nothing),
        cmocka_unit_test(missing_glyphs_and_wrong_files_are_refused),
        cmocka_unit_test(damaged_glyphs_are_refused_or_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
