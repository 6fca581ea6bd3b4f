#include "import/figure.h"

#include <ctype.h>
#include <string.h>

typedef enum { SIDE_LEFT, SIDE_RIGHT, SIDE_NONE } Side;

// A name's words in lower case, each between spaces, without the one that gives its side.
typedef struct Words {
    char text[4 * MODEL_LONGEST_NAME];
    Side side;
} Words;

static void add_word(Words *words, const char *word) {
    const bool sided = word[0] == 'l' || word[0] == 'r';
    const bool whole = text_is_among(word, STRINGS("l", "r", "left", "right"));
    const char *rest = strncmp(word, "left", 4) == 0    ? word + 4
                       : strncmp(word, "right", 5) == 0 ? word + 5
                                                        : word + 1;
    if (whole || (sided && text_is_among(rest, STRINGS("hand", "wrist", "foot", "ankle", "arm", "leg",
                                                       "upleg", "toes", "toe")))) {
        words->side = word[0] == 'l' ? SIDE_LEFT : SIDE_RIGHT;
        word = rest;
    }
    if (*word && strcmp(word, "mixamorig") != 0)
        memcpy(stpcpy(strchr(words->text, '\0'), word), " ", 2);
}

// A word ends at punctuation, between letters and digits, and before the capital that starts the next.
static Words split_words(const char *name) {
    for (const char *mark; (mark = strpbrk(name, ":|"));)
        name = mark + 1;
    Words words = {" ", SIDE_NONE};
    char word[MODEL_LONGEST_NAME + 1] = "";
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)name;
         *at && at < (const unsigned char *)name + MODEL_LONGEST_NAME; at++) {
        if (isalnum(*at) || *at > 127)
            word[length++] = (char)tolower(*at);
        const bool capital = isupper(at[1]) && (islower(at[0]) || islower(at[2]));
        if (length && ((!isalnum(at[1]) && at[1] <= 127) || !isdigit(at[0]) != !isdigit(at[1]) || capital)) {
            word[length] = '\0';
            add_word(&words, word);
            length = 0;
        }
    }
    return words;
}

void figure_add_plain_name(Text *text, const char *name) {
    const Words words = split_words(name);
    text_printf(text, "%d", words.side);
    for (const char *at = words.text; *at; at++)
        text_append(text, at, *at != ' ');
}

// The list's words come between spaces.
static bool has_word(const Words *words, const char *const *list) {
    while (*list && !strstr(words->text, *list))
        list++;
    return *list != NULL;
}

static bool is_helper(const ModelNode *node) {
    const Words words = split_words(node->name);
    return has_word(&words, STRINGS(" twist ", " roll ", " ik ", " pole ", " target ", " ctrl ", " assimp "));
}

// The topmost joint from `first` on that has the side and one of the words.
static int find_named(const Model *model, int first, int end, Side side, const char *const *list) {
    for (int i = first; i < end; i++) {
        const ModelNode *node = &model->nodes.items[i];
        const Words words = split_words(node->name);
        if (words.side == side && has_word(&words, list) && !is_helper(node) &&
            (node->is_joint || !model->skins.count))
            return i;
    }
    return MODEL_NONE;
}

static int joint_above(const Model *model, int node) {
    while (node != MODEL_NONE && (node = model->nodes.items[node].parent) != MODEL_NONE &&
           is_helper(&model->nodes.items[node]))
        continue;
    return node;
}

// Down the branch that has the most joints.
static int joint_below(const Model *model, int node) {
    const ModelNode *nodes = model->nodes.items;
    while (node != MODEL_NONE) {
        int best = MODEL_NONE;
        for (int child = node + 1; child < nodes[node].end; child = nodes[child].end)
            if (best == MODEL_NONE || nodes[child].end - child > nodes[best].end - best)
                best = child;
        node = best;
        if (node != MODEL_NONE && !is_helper(&nodes[node]))
            break;
    }
    return node;
}

// From its far end if possible, since a "shoulder" or a "leg" is not the same joint in all skeletons.
static bool find_limb(const Model *model, LimbKind kind, Limb *limb) {
    const bool arm = kind <= RIGHT_ARM;
    const Side side = (Side)(kind % 2);
    const int count = (int)model->nodes.count;
    limb->end =
        find_named(model, 0, count, side, arm ? STRINGS(" hand ", " wrist ") : STRINGS(" foot ", " ankle "));
    if (limb->end != MODEL_NONE) {
        limb->lower = joint_above(model, limb->end);
        limb->upper = joint_above(model, limb->lower);
    } else {
        limb->upper =
            find_named(model, 0, count, side,
                       arm ? STRINGS(" arm ", " upperarm ") : STRINGS(" leg ", " upleg ", " thigh "));
        limb->lower = joint_below(model, limb->upper);
        limb->end = joint_below(model, limb->lower);
    }
    limb->collar = arm ? joint_above(model, limb->upper) : MODEL_NONE;
    limb->toes = arm ? MODEL_NONE : joint_below(model, limb->end);
    return limb->upper != MODEL_NONE && limb->end != MODEL_NONE;
}

static int meeting_point(const Model *model, int a, int b) {
    while (a != MODEL_NONE && a != b && !node_is_below(model, b, a))
        a = model->nodes.items[a].parent;
    return a;
}

bool figure_find(const Model *model, Figure *figure) {
    Limb *limbs = figure->limbs;
    for (int kind = 0; kind < LIMB_COUNT; kind++)
        if (!find_limb(model, (LimbKind)kind, &limbs[kind]))
            return false;
    figure->chest = meeting_point(model, limbs[LEFT_ARM].upper, limbs[RIGHT_ARM].upper);
    figure->pelvis = meeting_point(model, limbs[LEFT_LEG].upper, limbs[RIGHT_LEG].upper);
    figure->root = meeting_point(model, figure->pelvis, figure->chest);
    if (figure->chest == MODEL_NONE || figure->root == MODEL_NONE)
        return false;
    for (int kind = LEFT_ARM; kind <= RIGHT_ARM; kind++)
        limbs[kind].collar = limbs[kind].collar > figure->chest ? limbs[kind].collar : MODEL_NONE;
    const int end = model->nodes.items[figure->chest].end;
    figure->head = find_named(model, figure->chest + 1, end, SIDE_NONE, STRINGS(" head "));
    if (figure->head == MODEL_NONE) {
        const int neck = find_named(model, figure->chest + 1, end, SIDE_NONE, STRINGS(" neck "));
        figure->head = joint_below(model, neck) == MODEL_NONE ? neck : joint_below(model, neck);
    }
    return true;
}
