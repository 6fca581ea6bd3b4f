#include "image/stamp.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LEAD "animrender/1 recipe="
#define SUM_LEAD " sum="

enum { SUM_DIGITS = 16, LONGEST_LINE = 256, SEARCHED_BYTES = 4096, PNG_CRC_BYTES = 4 };

// A chunk's type, and the keyword of its text.
static const char PNG_CHUNK[] = "tEXtComment";

void stamp_print(const Stamp *stamp, Text *line) {
    text_printf(line, LEAD "%016" PRIx64 " frame=%d frames=%d fps=", stamp->recipe, stamp->frame,
                stamp->frame_count);
    text_add_number(line, stamp->fps);
    text_printf(line, " width=%d height=%d alpha=%d" SUM_LEAD "%0*d", stamp->width, stamp->height,
                stamp->alpha, SUM_DIGITS, 0);
}

// Frees the piece.
static void insert(Text *file, size_t offset, Text *piece) {
    const size_t moved = file->length - offset;
    text_append(file, piece->bytes, piece->length);
    memmove(file->bytes + offset + piece->length, file->bytes + offset, moved);
    memcpy(file->bytes + offset, piece->bytes, piece->length);
    text_free(piece);
}

void stamp_insert_png(Text *file, const char *line) {
    enum { AFTER_HEADER = 33 };
    const size_t length = sizeof "Comment" + strlen(line);
    Text chunk = {0};
    text_append(&chunk, (const uint8_t[]){0, 0, (uint8_t)(length >> 8), (uint8_t)length}, 4);
    text_append(&chunk, PNG_CHUNK, sizeof PNG_CHUNK);
    text_printf(&chunk, "%s%*s", line, PNG_CRC_BYTES, "");
    insert(file, AFTER_HEADER, &chunk);
}

void stamp_insert_jpeg(Text *file, const char *line) {
    enum { AFTER_JFIF = 20 };
    const size_t length = 2 + strlen(line);
    Text comment = {0};
    text_append(&comment, (const uint8_t[]){0xff, 0xfe, (uint8_t)(length >> 8), (uint8_t)length}, 4);
    text_add(&comment, line);
    insert(file, AFTER_JFIF, &comment);
}

void stamp_insert_hdr(Text *file, const char *line) {
    Text comment = {0};
    text_printf(&comment, "# %s\n", line);
    insert(file, strcspn(file->bytes, "\n") + 1, &comment);
}

// Offsets into a file. The checksum leaves out the bytes from `sum` to `rest`.
typedef struct Place {
    size_t line, sum, rest;
    bool in_png;
} Place;

static bool find_line(const Text *file, Place *place) {
    const size_t searched = file->length < SEARCHED_BYTES ? file->length : SEARCHED_BYTES;
    const char *start = text_string(file), *line = memmem(start, searched, LEAD, strlen(LEAD));
    const char *sum =
        line ? memmem(line, searched - (size_t)(line - start), SUM_LEAD, strlen(SUM_LEAD)) : NULL;
    if (!sum)
        return false;
    *place = (Place){(size_t)(line - start), (size_t)(sum - start) + strlen(SUM_LEAD)};
    place->in_png = strncmp(start, "\x89PNG", 4) == 0 && place->line >= sizeof PNG_CHUNK;
    place->rest = place->sum + SUM_DIGITS + (place->in_png ? PNG_CRC_BYTES : 0);
    return place->rest <= file->length && place->sum - place->line < LONGEST_LINE;
}

static uint32_t png_crc(const char *bytes, size_t length) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint8_t)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

// `picture` is the digest of the file that a stamp stands apart from, or 0.
static void seal(Text *file, Place place, uint64_t picture) {
    char digits[SUM_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64,
             digest_bytes(digest_bytes(picture, file->bytes, place.sum), file->bytes + place.rest,
                          file->length - place.rest));
    memcpy(file->bytes + place.sum, digits, SUM_DIGITS);
    if (!place.in_png)
        return;
    const size_t chunk = place.line - sizeof PNG_CHUNK, end = place.sum + SUM_DIGITS;
    const uint32_t crc = png_crc(file->bytes + chunk, end - chunk);
    for (size_t i = 0; i < PNG_CRC_BYTES; i++)
        file->bytes[end + i] = (char)(crc >> (24 - 8 * i));
}

void stamp_seal(Text *file) {
    Place place;
    if (find_line(file, &place))
        seal(file, place, 0);
}

bool stamp_write_apart(const Stamp *stamp, const Text *file, const char *path, Error *error) {
    Text line = {0}, name = {0};
    stamp_print(stamp, &line);
    text_add(&line, "\n");
    Place place;
    if (find_line(&line, &place))
        seal(&line, place, digest_bytes(0, file->bytes, file->length));
    const bool written = file_write(path_hidden(&name, path, "stamp"), line.bytes, line.length, error);
    text_free(&line);
    text_free(&name);
    return written;
}

static bool is_sealed(Text *file, Place place, uint64_t picture) {
    char found[SUM_DIGITS + PNG_CRC_BYTES];
    memcpy(found, file->bytes + place.sum, place.rest - place.sum);
    seal(file, place, picture);
    return memcmp(found, file->bytes + place.sum, place.rest - place.sum) == 0;
}

static const char *field(const char *line, const char *lead) {
    const char *found = strstr(line, lead);
    return found ? found + strlen(lead) : "";
}

static Stamp parse(const Text *file, Place place) {
    char line[LONGEST_LINE] = "";
    memcpy(line, file->bytes + place.line, place.sum - place.line);
    return (Stamp){.recipe = strtoull(field(line, LEAD), NULL, 16),
                   .frame = (int)strtol(field(line, " frame="), NULL, 10),
                   .frame_count = (int)strtol(field(line, " frames="), NULL, 10),
                   .fps = strtod(field(line, " fps="), NULL),
                   .width = (int)strtol(field(line, " width="), NULL, 10),
                   .height = (int)strtol(field(line, " height="), NULL, 10),
                   .alpha = *field(line, " alpha=") == '1'};
}

StampState stamp_read(const char *path, Stamp *stamp) {
    if (!file_is_regular(path))
        return STAMP_NO_FILE;
    Text file = {0}, name = {0};
    Error ignored;
    bool whole = file_read(path, PTRDIFF_MAX, &file, &ignored);
    uint64_t picture = 0;
    if (whole && strncmp(file.bytes, "PF\n", 3) == 0) {
        picture = digest_bytes(0, file.bytes, file.length);
        text_clear(&file);
        whole = file_read(path_hidden(&name, path, "stamp"), SEARCHED_BYTES, &file, &ignored);
    }
    Place place;
    whole = whole && find_line(&file, &place) && is_sealed(&file, place, picture);
    if (whole)
        *stamp = parse(&file, place);
    text_free(&file);
    text_free(&name);
    return whole ? STAMP_WHOLE : STAMP_DAMAGED;
}
