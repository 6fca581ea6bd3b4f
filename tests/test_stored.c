// What users stored with any release still opens. tools/store-release makes the samples.
#include "base/file.h"
#include "image/stamp.h"
#include "scene/document.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"

#include <glob.h>
#include <string.h>

// The cache ends at this frame, and the record of `inspect` holds it and the next.
enum { BAKED_FRAME = 3 };

// Each sample in turn is copied to "sample" in the scratch folder.
static void for_each_release(void (*examine)(void)) {
    glob_t found;
    assert_int_equal(glob("tests/stored/*/keys.txt", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        expect_success(
            shell_run("rm -rf sample && cp -r \"$(dirname \"$PROJECT/%s\")\" sample", found.gl_pathv[i]));
        examine();
    }
    globfree(&found);
}

static void examine_keys(void) {
    expect_success(shell_run("\"$PROJECT/tools/list-keys\" \"$ANIMRENDER\" >keys.txt"));
    assert_string_equal(expect_success(shell_run("LC_ALL=C comm -23 sample/keys.txt keys.txt")).out, "");
}

TEST(no_key_or_word_of_a_release_is_gone) {
    for_each_release(examine_keys);
}

// `now` may have more members. With `only`, numbers count just under that key.
static void expect_kept(const Json *then, const Json *now, const char *only, double tolerance) {
    if (!now || (then->type & 0xff) != (now->type & 0xff)) {
        fail_msg("\"%s\" is gone or of another kind", then->string ? then->string : "an item");
        return;
    }
    if (only && then->string && strcmp(then->string, only) == 0)
        only = NULL;
    if (cJSON_IsNumber(then) && !only)
        expect_near(now->valuedouble, then->valuedouble, tolerance);
    if (cJSON_IsString(then))
        assert_string_equal(now->valuestring, then->valuestring);
    if (cJSON_IsArray(then) && only)
        return;
    int index = 0;
    JSON_FOR_EACH (member, then)
        expect_kept(member,
                    member->string ? json_member(now, member->string) : cJSON_GetArrayItem(now, index++),
                    only, tolerance);
}

static void expect_line_kept(const char **then, const char **now, const char *only, double tolerance) {
    Json *recorded = cJSON_ParseWithOpts(*then, then, false),
         *present = cJSON_ParseWithOpts(*now, now, false);
    assert_true(recorded && present);
    expect_kept(recorded, present, only, tolerance);
    cJSON_Delete(recorded);
    cJSON_Delete(present);
}

static void examine_cache(void) {
    const Outcome bake = expect_success(program_run(
        "bake sample/scene.json --cache sample/cache --frames 0-%d --progress json --stats", BAKED_FRAME));
    expect_contains(bake.err, "\"ticks\": 0,");
    const char *then = shell_run("cat sample/inspect.jsonl").out,
               *now =
                   expect_success(program_run("inspect sample/scene.json --cache sample/cache --frames %d-%d",
                                              BAKED_FRAME, BAKED_FRAME + 1))
                       .out;
    expect_line_kept(&then, &now, NULL, 1e-6);
    // A better solver may carry on a little differently.
    expect_line_kept(&then, &now, "bounds", 0.02);
}

TEST(a_cache_shows_what_was_baked_and_carries_on_from_there) {
    for_each_release(examine_cache);
}

static void examine_frames(void) {
    static const char *const NAMES[] = {"sample/frames/3.png", "sample/frames/3.jpg", "sample/frames/3.exr",
                                        "sample/frames/3.hdr", "sample/frames/3.pfm"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Stamp stamp;
        assert_int_equal(stamp_read(scratch_path(NAMES[i]), &stamp), STAMP_WHOLE);
        assert_true(stamp.frame == BAKED_FRAME && stamp.frame_count == 5 && stamp.fps == 10 &&
                    stamp.width == 8 && stamp.height == 6);
    }
}

TEST(the_stamps_of_frames_can_be_read) {
    for_each_release(examine_frames);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_or_word_of_a_release_is_gone),
        cmocka_unit_test(a_cache_shows_what_was_baked_and_carries_on_from_there),
        cmocka_unit_test(the_stamps_of_frames_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
