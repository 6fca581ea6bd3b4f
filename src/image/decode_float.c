// The formats that hold radiance: Radiance HDR and PFM.
#include "image/decode_formats.h"

#include "base/bytes.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

static const uint8_t *take(Encoded *rest, size_t count) {
    if (count > rest->length)
        return NULL;
    rest->bytes += count;
    rest->length -= count;
    return rest->bytes - count;
}

// Also takes the one space that ends the word. Fails at the end of the file.
static bool take_word(Encoded *rest, char word[LONGEST_WORD]) {
    size_t length = 0;
    for (const uint8_t *next; (next = take(rest, 1));) {
        if (!isspace(*next) && length + 1 < LONGEST_WORD) {
            word[length++] = (char)*next;
        } else if (length) {
            word[length] = '\0';
            if (*next == '\r' && rest->length && rest->bytes[0] == '\n')
                take(rest, 1);
            return true;
        }
    }
    return false;
}

static bool set_size(Picture *picture, const char *width, const char *height, Error *error) {
    char *width_end, *height_end;
    const long long columns = strtoll(width, &width_end, 10), rows = strtoll(height, &height_end, 10);
    if (*width_end || *height_end)
        return error_input(error, "the size in its header is not two whole numbers; export it again");
    picture->bits = 32;
    picture->linear = true;
    return decode_set_size(picture, columns, rows, error);
}

static float read_float(const uint8_t *bytes, bool big_endian) {
    return bytes_as_float(big_endian ? bytes_big_32(bytes) : bytes_little_32(bytes));
}

bool decode_pfm(Encoded file, Picture *picture, Error *error) {
    char words[4][LONGEST_WORD], *end;
    for (int i = 0; i < 4; i++)
        if (!take_word(&file, words[i]))
            return decode_cut_short(error);
    const double byte_order = strtod(words[3], &end);
    if (words[0][2] || *end || !(fabs(byte_order) > 0))
        return error_input(error, "the PFM is damaged (bad header); export it again");
    if (!set_size(picture, words[1], words[2], error))
        return false;
    const size_t width = (size_t)picture->width, height = (size_t)picture->height;
    const size_t channels = words[0][1] == 'F' ? 3 : 1;
    const uint8_t *next = take(&file, width * height * channels * sizeof(float));
    if (!next)
        return decode_cut_short(error);
    picture->pixels = memory_aligned(width * height, sizeof(Rgba));
    for (size_t y = height; y-- > 0;) {
        for (size_t x = 0; x < width; x++, next += channels * sizeof(float)) {
            float values[3];
            for (size_t i = 0; i < 3; i++)
                values[i] = read_float(next + i % channels * sizeof(float), byte_order > 0);
            if (!isfinite(values[0]) || !isfinite(values[1]) || !isfinite(values[2]))
                return error_input(error, "the pixel at x = %zu, y = %zu is not finite; replace it", x, y);
            picture->pixels[y * width + x] = (Rgba){values[0], values[1], values[2], 1};
        }
    }
    return true;
}

// A row stored one channel after another, each in runs.
static bool take_runs(Encoded *rest, size_t width, uint8_t *row, Error *error) {
    enum { REPEATED = 128 };
    for (size_t channel = 0; channel < 4; channel++) {
        for (size_t x = 0; x < width;) {
            const uint8_t *code = take(rest, 1);
            if (!code)
                return decode_cut_short(error);
            const bool repeated = *code > REPEATED;
            const size_t count = repeated ? *code - REPEATED : *code;
            if (!count || x + count > width)
                return error_input(error, "the HDR is damaged (bad run length); export it again");
            const uint8_t *values = take(rest, repeated ? 1 : count);
            if (!values)
                return decode_cut_short(error);
            for (size_t i = 0; i < count; i++)
                row[4 * x++ + channel] = values[repeated ? 0 : i];
        }
    }
    return true;
}

static bool take_row(Encoded *rest, size_t width, uint8_t *row, Error *error) {
    const uint8_t marker[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (width >= 8 && width < 0x8000 && rest->length >= 4 && memcmp(rest->bytes, marker, 4) == 0)
        return take(rest, 4) && take_runs(rest, width, row, error);
    const uint8_t *plain = take(rest, 4 * width);
    if (!plain)
        return decode_cut_short(error);
    memcpy(row, plain, 4 * width);
    return true;
}

// Lines of settings, up to an empty one.
static bool skip_settings(Encoded *rest, Error *error) {
    static const char XYZ[] = "FORMAT=32-bit_rle_xyze";
    for (const uint8_t *end; (end = memchr(rest->bytes, '\n', rest->length));) {
        const size_t length = (size_t)(end - rest->bytes);
        const uint8_t *line = rest->bytes;
        take(rest, length + 1);
        if (length == 0 || (length == 1 && line[0] == '\r'))
            return true;
        if (length >= strlen(XYZ) && memcmp(line, XYZ, strlen(XYZ)) == 0)
            return error_input(error, "the HDR holds XYZ colours; export it as RGB");
    }
    return decode_cut_short(error);
}

bool decode_hdr(Encoded file, Picture *picture, Error *error) {
    enum { MOST_PIXELS_IN_A_BYTE = 16, EXPONENT_BIAS = 128 + 8 };
    char words[4][LONGEST_WORD];
    if (!skip_settings(&file, error))
        return false;
    for (int i = 0; i < 4; i++)
        if (!take_word(&file, words[i]))
            return decode_cut_short(error);
    const bool upward = strcmp(words[0], "+Y") == 0;
    if ((!upward && strcmp(words[0], "-Y") != 0) || strcmp(words[2], "+X") != 0)
        return error_input(error, "the HDR is not stored in rows from left to right; export it again");
    if (!set_size(picture, words[3], words[1], error))
        return false;
    const size_t width = (size_t)picture->width, height = (size_t)picture->height;
    if (width * height / MOST_PIXELS_IN_A_BYTE > file.length)
        return decode_cut_short(error);

    picture->pixels = memory_aligned(width * height, sizeof(Rgba));
    uint8_t *row = memory_zeroed(width, 4);
    size_t y = 0;
    for (; y < height && take_row(&file, width, row, error); y++) {
        Rgba *pixels = picture->pixels + (upward ? height - 1 - y : y) * width;
        for (size_t x = 0; x < width; x++) {
            const uint8_t *rgbe = row + 4 * x;
            const double unit = rgbe[3] ? ldexp(1, rgbe[3] - EXPONENT_BIAS) : 0;
            pixels[x] = (Rgba){(float)(rgbe[0] * unit), (float)(rgbe[1] * unit), (float)(rgbe[2] * unit), 1};
        }
    }
    free(row);
    return y == height;
}
