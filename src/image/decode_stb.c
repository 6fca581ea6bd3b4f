// JPEG, BMP and TGA, by stb_image. It fills out a cut file with zeros and trusts the size in a header, so
// each file's structure is checked here first.
#include "image/decode_formats.h"

#include "base/bytes.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

static bool decode_checked(Encoded file, const char *format, Picture *picture, Error *error) {
    int width, height, channels;
    uint8_t *samples = stbi_load_from_memory(file.bytes, (int)file.length, &width, &height, &channels, 4);
    const bool done = samples && width == picture->width && height == picture->height;
    picture->bits = 8;
    if (done)
        decode_set_samples(picture, samples);
    else
        error_format(error, ERROR_INPUT, "the %s is damaged or of a rare kind (%s); export it again as PNG",
                     format, !samples && stbi_failure_reason() ? stbi_failure_reason() : "bad header");
    stbi_image_free(samples);
    return done;
}

enum { JPEG_HUFFMAN_TABLES = 0xc4, JPEG_FIRST_RESTART = 0xd0, JPEG_END = 0xd9, JPEG_SCAN = 0xda };

// stb_image 2.27 writes past its arrays when a table has more than 256 codes.
static bool huffman_tables_fit(const uint8_t *tables, size_t length) {
    enum { HEADER = 17 };
    size_t at = 0;
    while (at + HEADER <= length) {
        size_t codes = 0;
        for (size_t i = 1; i < HEADER; i++)
            codes += tables[at + i];
        if (codes > 256)
            return false;
        at += HEADER + codes;
    }
    return at == length;
}

bool decode_jpeg(Encoded file, Picture *picture, Error *error) {
    enum { MOST_PIXELS_IN_A_BYTE = 8 * 64 }; // a block takes at least one bit
    bool scanned = false;
    for (size_t at = 2; at + 2 <= file.length;) {
        const uint8_t *segment = file.bytes + at;
        const int marker = segment[1];
        if (segment[0] != 0xff || marker == 0 || marker == 0xff ||
            (marker >= JPEG_FIRST_RESTART && marker < JPEG_END)) {
            at++; // compressed data, or padding
            continue;
        }
        if (marker == JPEG_END) {
            if (!scanned || (size_t)picture->width * (size_t)picture->height / MOST_PIXELS_IN_A_BYTE > at)
                break;
            return decode_checked(file, "JPEG", picture, error);
        }
        const size_t length = at + 4 <= file.length ? bytes_big_16(segment + 2) : 0;
        if (length < 2 || at + 2 + length > file.length)
            break;
        if (marker == JPEG_HUFFMAN_TABLES && !huffman_tables_fit(segment + 4, length - 2))
            return error_input(error, "the JPEG is damaged (bad code table); export it again");
        if (marker >= 0xc0 && marker <= 0xc2 && length >= 7 &&
            !decode_set_size(picture, bytes_big_16(segment + 7), bytes_big_16(segment + 5), error))
            return false;
        scanned |= marker == JPEG_SCAN;
        at += 2 + length;
    }
    return decode_cut_short(error);
}

bool decode_bmp(Encoded file, Picture *picture, Error *error) {
    enum { FILE_HEADER = 14, OLD_HEADER = 12, NEW_HEADER = 40, PLAIN = 0, BIT_FIELDS = 3 };
    if (file.length < FILE_HEADER + OLD_HEADER)
        return decode_cut_short(error);
    const uint8_t *header = file.bytes + FILE_HEADER;
    const bool old = bytes_little_32(header) == OLD_HEADER;
    if (!old && file.length < FILE_HEADER + NEW_HEADER)
        return decode_cut_short(error);
    const int32_t width = (int32_t)(old ? bytes_little_16(header + 4) : bytes_little_32(header + 4));
    const int32_t height = (int32_t)(old ? bytes_little_16(header + 6) : bytes_little_32(header + 8));
    if (!decode_set_size(picture, width, llabs(height), error)) // a negative height puts the top row first
        return false;
    const uint32_t compression = old ? PLAIN : bytes_little_32(header + 16);
    if (compression != PLAIN && compression != BIT_FIELDS)
        return error_input(error, "the BMP is compressed; export it uncompressed, or as PNG");
    const uint64_t bits = bytes_little_16(header + (old ? 10 : 14));
    const uint64_t start = bytes_little_32(file.bytes + 10);
    if (!bits || start < (uint64_t)FILE_HEADER + bytes_little_32(header))
        return error_input(error, "the BMP is damaged (bad header); export it again");
    if (start + ((uint64_t)picture->width * bits + 31) / 32 * 4 * (uint64_t)picture->height > file.length)
        return decode_cut_short(error);
    return decode_checked(file, "BMP", picture, error);
}

enum { TGA_HEADER = 18, TGA_RUNS = 8 };

bool decode_is_tga(Encoded file) {
    if (file.length < TGA_HEADER)
        return false;
    const int has_palette = file.bytes[1], kind = file.bytes[2] & ~TGA_RUNS, bits = file.bytes[16];
    return (has_palette == 1 ? kind == 1 : has_palette == 0 && (kind == 2 || kind == 3)) &&
           (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

static void mirror_rows(Picture *picture) {
    for (size_t y = 0; y < (size_t)picture->height; y++) {
        Rgba *left = picture->pixels + y * (size_t)picture->width, *right = left + picture->width - 1;
        for (; left < right; left++, right--) {
            const Rgba kept = *left;
            *left = *right;
            *right = kept;
        }
    }
}

bool decode_tga(Encoded file, Picture *picture, Error *error) {
    enum { RIGHT_TO_LEFT = 16, REPEATED = 128 };
    const uint8_t *header = file.bytes;
    if (!decode_set_size(picture, bytes_little_16(header + 12), bytes_little_16(header + 14), error))
        return false;
    const size_t pixel_bytes = (header[16] + 7U) / 8,
                 count = (size_t)picture->width * (size_t)picture->height;
    size_t at = TGA_HEADER + header[0] + header[1] * bytes_little_16(header + 5) * ((header[7] + 7U) / 8);
    size_t covered = 0;
    if (!(header[2] & TGA_RUNS)) {
        at += count * pixel_bytes;
        covered = count;
    }
    while (covered < count && at < file.length) {
        const size_t packet = file.bytes[at], run = packet % REPEATED + 1;
        at += 1 + (packet & REPEATED ? 1 : run) * pixel_bytes;
        covered += run;
    }
    if (covered < count || at > file.length)
        return decode_cut_short(error);
    if (!decode_checked(file, "TGA", picture, error))
        return false;
    if (header[17] & RIGHT_TO_LEFT)
        mirror_rows(picture);
    return true;
}
