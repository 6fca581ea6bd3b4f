#include "scene/decode.h"

#include "base/bytes.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

// How many of the bytes, which a zero byte must follow, are UTF-8 from the start.
static size_t utf8_span(const unsigned char *bytes, size_t length) {
    size_t span = 0;
    for (size_t step;
         span < length && (step = bytes[span] < 0x80 ? 1 : text_read_utf8((const char *)bytes + span, NULL));)
        span += step;
    return span;
}

// A file that two editors have saved can hold both, so only the bytes that are not UTF-8 count as Latin-1.
static void add_mixed(Text *result, const unsigned char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const size_t span = utf8_span(bytes + done, length - done);
        text_append(result, bytes + done, span);
        done += span;
        if (done < length)
            text_add_utf8(result, bytes[done++]);
    }
}

static void add_utf16(Text *result, const unsigned char *bytes, size_t length, bool big_endian) {
    unsigned high = 0; // the first half of a surrogate pair
    for (size_t i = 0; i + 1 < length; i += 2) {
        unsigned unit = big_endian ? bytes_big_16(bytes + i) : bytes_little_16(bytes + i);
        bool is_high = unit >> 10 == 0x36, is_low = unit >> 10 == 0x37;
        if (high && !is_low)
            text_add_utf8(result, REPLACEMENT);
        if (is_low)
            text_add_utf8(result, high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : REPLACEMENT);
        else if (!is_high)
            text_add_utf8(result, unit);
        high = is_high ? unit : 0;
    }
}

void decode_text(Text *text) {
    const unsigned char *bytes = (const unsigned char *)text_string(text);
    const size_t length = text->length;
    const bool big_endian = length >= 2 && (bytes[0] == 0 || (bytes[0] == 0xfe && bytes[1] == 0xff));
    const bool little_endian = length >= 2 && (bytes[1] == 0 || (bytes[0] == 0xff && bytes[1] == 0xfe));
    if (big_endian || little_endian || utf8_span(bytes, length) < length) {
        Text result = {0};
        if (big_endian || little_endian)
            add_utf16(&result, bytes, length, big_endian);
        else
            add_mixed(&result, bytes, length);
        text_free(text);
        *text = result;
    }
    text_add(text, "");
    if (strncmp(text->bytes, "\xef\xbb\xbf", 3) == 0) {
        text->length -= 3;
        memmove(text->bytes, text->bytes + 3, text->length + 1);
    }
}
