#include "shot/contact_sheet.h"

#include "base/file.h"
#include "image/decode.h"

#include <stdio.h>

enum { LONGEST_SIDE = 320, MARGIN = 6, DOT = 2, DIGIT_WIDTH = 3, DIGIT_HEIGHT = 5 };
enum { LABEL_HEIGHT = DOT * (DIGIT_HEIGHT + 2), DIGIT_STEP = DOT * (DIGIT_WIDTH + 1) };

static const Float3 PAPER = {0.012F, 0.012F, 0.012F}, INK = {0.7F, 0.7F, 0.7F};

// An octal digit for each row of dots, from the top.
static const unsigned DIGITS[] = {075557, 026227, 071747, 071717, 055711,
                                  074717, 074757, 071111, 075757, 075717};

typedef struct Layout {
    int width, height; // of a frame
    int cell_width, cell_height, columns;
} Layout;

static Layout lay_out(const Picture *frame, const Frames *frames) {
    const double scale = scalar_min(1, LONGEST_SIDE / scalar_max(frame->width, frame->height));
    Layout layout = {(int)scalar_max(round(frame->width * scale), 1),
                     (int)scalar_max(round(frame->height * scale), 1)};
    const int label = DIGIT_STEP * snprintf(NULL, 0, "%d", frames->items[frames->count - 1]);
    layout.cell_width = (layout.width > label ? layout.width : label) + MARGIN;
    layout.cell_height = layout.height + LABEL_HEIGHT + MARGIN;
    layout.columns = frames->count > 16 ? 6 : (int)ceil(sqrt((double)frames->count));
    return layout;
}

static Float3 *pixel_at(const Image *sheet, int x, int y) {
    return &sheet->pixels[(size_t)y * (size_t)sheet->width + (size_t)x];
}

// Each pixel is the mean of those that it covers. Linear light gets the default tone map.
static void paste(const Image *sheet, Window place, const Picture *frame) {
    for (int y = 0; y < place.height; y++) {
        const int top = y * frame->height / place.height, bottom = (y + 1) * frame->height / place.height;
        for (int x = 0; x < place.width; x++) {
            const int left = x * frame->width / place.width, right = (x + 1) * frame->width / place.width;
            Vec3 sum = vec3_all(0);
            for (int row = top; row < bottom; row++)
                for (int column = left; column < right; column++)
                    sum = vec3_add_scaled(sum, picture_color(frame, column, row),
                                          picture_at(frame, column, row).a);
            *pixel_at(sheet, place.left + x, place.top + y) =
                vec3_to_float(vec3_scale(sum, 1 / scalar_max((bottom - top) * (right - left), 1)));
        }
        Float3 *row = pixel_at(sheet, place.left, place.top + y);
        if (frame->linear)
            tonemap_apply(TONEMAP_FILMIC, 1, row, row, (size_t)place.width);
    }
}

static void write_number(const Image *sheet, int left, int top, int number) {
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    for (const char *digit = digits; *digit; digit++, left += DIGIT_STEP)
        for (int y = 0; y < DOT * DIGIT_HEIGHT; y++)
            for (int x = 0; x < DOT * DIGIT_WIDTH; x++)
                if (DIGITS[*digit - '0'] >> (DIGIT_WIDTH * (DIGIT_HEIGHT - y / DOT) - 1 - x / DOT) & 1)
                    *pixel_at(sheet, left + x, top + y) = INK;
}

static Image blank_sheet(const Layout *layout, size_t count) {
    const int rows = ((int)count + layout->columns - 1) / layout->columns;
    Image sheet =
        image_create(MARGIN + layout->columns * layout->cell_width, MARGIN + rows * layout->cell_height);
    for (size_t i = 0; i < (size_t)sheet.width * (size_t)sheet.height; i++)
        sheet.pixels[i] = PAPER;
    return sheet;
}

bool contact_sheet_prepare(const char *path, Error *error) {
    ImageFormat format;
    return image_format_of(path, &format, error) && file_prepare(path, error);
}

bool contact_sheet_write(const char *path, const Destination *destination, const Frames *frames,
                         Error *error) {
    Frames shown = {memory_copy(frames->items, frames->count, sizeof(int)), frames->count, frames->count};
    frames_thin(&shown, CONTACT_SHEET_MOST_FRAMES);
    ImageEncoding encoding = {.tonemap = TONEMAP_NONE, .bit_depth = 8, .jpeg_quality = 92};
    bool sound = image_format_of(path, &encoding.format, error);
    Image sheet = {0};
    Layout layout = {0};
    Text name = {0};
    for (int i = 0; sound && i < (int)shown.count; i++) {
        destination_path(destination, shown.items[i], &name);
        Picture frame;
        sound = picture_read(name.bytes, &frame, error);
        if (!sound)
            break;
        if (i == 0) {
            layout = lay_out(&frame, &shown);
            sheet = blank_sheet(&layout, shown.count);
        }
        const Window place = {MARGIN + i % layout.columns * layout.cell_width,
                              MARGIN + i / layout.columns * layout.cell_height, layout.width, layout.height};
        paste(&sheet, place, &frame);
        write_number(&sheet, place.left, place.top + place.height + 2 * DOT, shown.items[i]);
        picture_free(&frame);
    }
    sound = sound && image_write(&sheet, &encoding, path, NULL, error);
    image_free(&sheet);
    text_free(&name);
    free(shown.items);
    return sound;
}
