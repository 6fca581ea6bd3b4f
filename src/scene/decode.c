#include "scene/decode.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

static bool is_utf8(const unsigned char *bytes, size_t length) {
    for (size_t i = 0; i < length;) {
        unsigned char lead = bytes[i++];
        if (lead < 0x80)
            continue;
        if (lead < 0xc2 || lead > 0xf4)
            return false;
        for (int rest = 1 + (lead >= 0xe0) + (lead >= 0xf0); rest; rest--)
            if (i == length || (bytes[i++] & 0xc0) != 0x80)
                return false;
    }
    return true;
}

static void add_utf16(Text *result, const unsigned char *bytes, size_t length, bool big_endian) {
    unsigned high = 0; // the first half of a surrogate pair
    for (size_t i = 0; i + 1 < length; i += 2) {
        unsigned unit = (unsigned)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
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
    if (big_endian || little_endian || !is_utf8(bytes, length)) {
        Text result = {0};
        if (big_endian || little_endian)
            add_utf16(&result, bytes, length, big_endian);
        else
            for (size_t i = 0; i < length; i++)
                text_add_utf8(&result, bytes[i]);
        text_free(text);
        *text = result;
    }
    text_add(text, "");
    if (strncmp(text->bytes, "\xef\xbb\xbf", 3) == 0) {
        text->length -= 3;
        memmove(text->bytes, text->bytes + 3, text->length + 1);
    }
}
