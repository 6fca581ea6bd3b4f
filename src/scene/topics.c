#include "scene/topics.h"

#include "scene/format.h"
#include "value/journey.h"
#include "value/keys.h"

static void add(Topics *topics, Topic topic) {
    for (size_t i = 0; i < topics->count; i++)
        if (topics->items[i].family == topic.family && topics->items[i].type == topic.type)
            return;
    ARRAY_PUSH(*topics, topic);
}

static void add_mentioned(Topics *topics, const Param *param) {
    if (param->item)
        add_mentioned(topics, param->item);
    if (param->block)
        add(topics, (Topic){NULL, param->block});
    if (!param->family)
        return;
    add(topics, (Topic){param->family, NULL});
    for (const ParamType *const *type = param->family->types; *type; type++)
        add(topics, (Topic){param->family, *type});
}

Topics topics_collect(void) {
    // No table mentions these, since they belong almost anywhere.
    static const ParamType *const UNNAMED[] = {&KEYS_TYPE, &JOURNEY_TYPE, &REPEAT_TYPE, &STEERING_TYPE};
    Topics topics = {0};
    add(&topics, (Topic){NULL, &SCENE_TYPE});
    for (size_t next = 0; next < topics.count; next++) {
        const Topic topic = topics.items[next];
        const ParamType *table = topic.type ? topic.type : topic.family->common;
        for (size_t i = 0; table && i < table->count; i++)
            add_mentioned(&topics, &table->params[i]);
        for (size_t i = 0; next + 1 == topics.count && i < COUNT_OF(UNNAMED); i++)
            add(&topics, (Topic){NULL, UNNAMED[i]});
    }
    return topics;
}
