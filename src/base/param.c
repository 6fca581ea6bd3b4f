#include "base/param.h"

#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void param_format_complaint(Complaint *complaint, const char *key, const char *format, ...) {
    snprintf(complaint->key, sizeof complaint->key, "%s", key);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint->error.message, sizeof complaint->error.message, format, arguments);
    va_end(arguments);
    complaint->error.kind = ERROR_INPUT;
}

bool param_complaint_within(Complaint *complaint, const char *key, ...) {
    Text path = {0};
    va_list arguments;
    va_start(arguments, key);
    text_vprintf(&path, key, arguments);
    va_end(arguments);
    text_printf(&path, "%s%s", *complaint->key ? "." : "", complaint->key);
    snprintf(complaint->key, sizeof complaint->key, "%s", text_string(&path));
    text_free(&path);
    return false;
}

bool param_check_one_each(Complaint *complaint, const char *key, List list, size_t count,
                          const char *things) {
    return !list.count || list.count == count ||
           param_complain(complaint, key, "there are %zu for %zu %s; give one for each", list.count, count,
                          things);
}

size_t param_size(const Param *param) {
    switch (param->kind) {
    case PARAM_BOOL:
        return sizeof(bool);
    case PARAM_INT:
    case PARAM_ENUM:
    case PARAM_ENTITY:
        return sizeof(int);
    case PARAM_NUMBER:
    case PARAM_VEC2:
    case PARAM_VEC3:
    case PARAM_COLOR:
        return sizeof(double) * (size_t)param_dimensions(param);
    case PARAM_STRING:
    case PARAM_FILE:
        return sizeof(void *);
    case PARAM_BLOCK:
        return param->flags & PARAM_OPTIONAL ? sizeof(void *) : param->block->size;
    case PARAM_FIELD:
        return 3 * sizeof(void *);
    case PARAM_NODE:
        return sizeof(NodeRef);
    case PARAM_VARIANT:
        return sizeof(Variant);
    case PARAM_LIST:
        return sizeof(List);
    case PARAM_MAP:
        break;
    }
    return 0;
}

int param_dimensions(const Param *param) {
    if (param->kind == PARAM_VEC3 || param->kind == PARAM_COLOR)
        return 3;
    return param->kind == PARAM_VEC2 ? 2 : param->kind == PARAM_NUMBER;
}

bool param_can_animate(const Param *param) {
    return (param_dimensions(param) || param->flags & PARAM_KEYED) && !(param->flags & PARAM_FIXED);
}

void param_range(const Param *param, double *min, double *max) {
    bool whole = param->kind == PARAM_INT || param->kind == PARAM_LIST;
    double largest = whole ? INT_MAX : PARAM_LARGEST;
    bool stated = param->min != 0 || param->max != 0;
    *min = stated ? param->min : param->kind == PARAM_COLOR || param->kind == PARAM_LIST ? 0 : -largest;
    *max = stated && param->max < largest ? param->max : largest;
}

const Param *param_find(const ParamType *type, const char *name) {
    for (size_t i = 0; type && i < type->count; i++)
        if (strcmp(type->params[i].name, name) == 0)
            return &type->params[i];
    return NULL;
}

const ParamType *param_find_type(const ParamFamily *family, const char *name) {
    for (const ParamType *const *type = family->types; *type; type++)
        if (strcasecmp((*type)->name, name) == 0)
            return *type;
    return NULL;
}

int param_type_index(const ParamFamily *family, const ParamType *type) {
    int index = 0;
    while (family->types[index] != type)
        index++;
    return index;
}
