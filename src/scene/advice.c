// The endings of the reader's messages: what was found, and what could have been meant.
#include "scene/reader.h"

#include <string.h>

bool report_wrong_kind(Reader *reader, const Json *json, const char *expected) {
    if (cJSON_IsString(json))
        return report_add(reader->report, json, "expected %s, but found the string \"%.60s\"", expected,
                          json->valuestring);
    return report_add(reader->report, json, "expected %s, but found %s%s", expected, json_kind_name(json),
                      cJSON_IsNull(json) ? "; leave a key out to get its default" : "");
}

void choices_offer(Choices *choices, const char *word) {
    enum { LONGEST_LIST = 600 };
    // What other programs call the same things.
    static const struct {
        const char *word, *synonym;
    } SYNONYMS[] = {{"box", "cube"},           {"position", "center"},       {"position", "location"},
                    {"position", "translate"}, {"position", "translation"},  {"look_at", "target"},
                    {"spp", "samples"},        {"max_bounces", "max_depth"}, {"t", "time"},
                    {"keys", "keyframes"},     {"color", "albedo"},          {"file", "path"},
                    {"diffuse", "lambertian"}, {"metal", "mirror"},          {"glass", "dielectric"},
                    {"sun", "directional"},    {"overshoot", "back"},        {"cubic", "smoothstep"},
                    {"repeat", "cycle"},       {"catmull_rom", "smooth"},    {"catmull_rom", "spline"},
                    {"ease", "easing"},        {"repeat", "count"}};
    guess_offer(&choices->guess, word);
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (strcmp(word, SYNONYMS[i].word) == 0)
            guess_offer_synonym(&choices->guess, word, SYNONYMS[i].synonym);
    if (choices->all.length >= LONGEST_LIST)
        return;
    text_printf(&choices->all, "%s%.100s", choices->all.length ? ", " : "", word);
    if (choices->all.length >= LONGEST_LIST)
        text_add(&choices->all, ", ...");
}

void choices_offer_definitions(Choices *choices, Reader *reader, const ParamFamily *family) {
    enum { MOST_NAMES_SEARCHED = 500000 }; // for all mistakes together
    const Json *map = json_member(reader->scene->document.root, family->map);
    for (const Json *member = cJSON_IsObject(map) ? map->child : NULL;
         member && reader->names_searched++ < MOST_NAMES_SEARCHED; member = member->next)
        if (!is_ignored_key(member->string))
            choices_offer(choices, member->string);
}

bool choices_report(Choices *choices, Reader *reader, const Json *json, const char *lead, const char *problem,
                    ...) {
    Text message = {0};
    va_list arguments;
    va_start(arguments, problem);
    text_vprintf(&message, problem, arguments);
    va_end(arguments);
    if (choices->guess.best)
        text_printf(&message, "; did you mean \"%.100s\"?", choices->guess.best);
    else
        text_printf(&message, "; %s%s%s", lead, choices->all.length ? " " : "", text_string(&choices->all));
    report_format(reader->report, json, "%s", message.bytes);
    text_free(&message);
    text_free(&choices->all);
    return false;
}
