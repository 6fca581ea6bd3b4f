// The example scenes and the manual's examples run, and the manual's links lead somewhere.
#include "base/file.h"
#include "image/decode.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"

#include <glob.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

// Every render is made tiny, and without ffmpeg videos are left out.
static const char SMALL_PROGRAM[] =
    "set -e; animrender() { case \"$*\" in *.mp4*) command -v ffmpeg || return 0; esac;"
    " case $1 in scene.json) set -- \"$@\" --size 16x10 --spp 1 --set timeline.duration=$DURATION; esac; "
    "\"$ANIMRENDER\" \"$@\"; }\n";

static Text read_page(const char *path) {
    Text page = {0};
    assert_true(file_read(path, 1 << 22, &page, &(Error){0}));
    return page;
}

// Cuts the next fenced block out of the page, and gives its language. Returns NULL at the end.
static char *next_block(char **rest, const char **language) {
    char *start = strstr(*rest, "\n```");
    if (!start)
        return NULL;
    char *body = strchr(start + 1, '\n'), *end = strstr(body, "\n```");
    assert_non_null(end);
    *body = *end = '\0';
    *language = start + strlen("\n```");
    *rest = end + strlen("\n```");
    return body + 1;
}

TEST(the_tutorial_can_be_followed) {
    Text page = read_page("docs/tutorial.md");
    const char *language = NULL, *duration = "";
    int commands = 0;
    for (char *rest = page.bytes, *block; (block = next_block(&rest, &language));) {
        if (strcmp(language, "jsonc") == 0) {
            scratch_write("scene.json", block);
            duration = strstr(block, "timeline") ? "0.125" : "0.04";
            continue;
        }
        assert_string_equal(language, "sh");
        expect_success(shell_run("DURATION=%s; %s%s", duration, SMALL_PROGRAM, block));
        commands++;
    }
    assert_in_range(commands, 5, 50);
    assert_int_equal(scratch_count("preview"), 3);
    text_free(&page);
}

TEST(the_architecture_pages_examples_compile) {
    Text page = read_page("docs/architecture.md");
    const char *language = NULL;
    int examples = 0;
    for (char *rest = page.bytes, *block; (block = next_block(&rest, &language));) {
        if (strcmp(language, "c") != 0)
            continue;
        scratch_write("example.c", block);
        expect_success(shell_run(
            "${CC:-cc} -std=c17 -D_GNU_SOURCE -I\"$PROJECT/src\" -Wall -Werror -fsyntax-only example.c"));
        examples++;
    }
    assert_int_equal(examples, 3);
    text_free(&page);
}

static glob_t find_pages(void) {
    glob_t pages;
    assert_int_equal(glob("docs/*.md", 0, NULL, &pages), 0);
    assert_int_equal(glob("README.md", GLOB_APPEND, NULL, &pages), 0);
    return pages;
}

TEST(whole_scenes_in_the_manual_pass_check) {
    glob_t pages = find_pages();
    int scenes = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        Text page = read_page(pages.gl_pathv[i]);
        const char *language = NULL;
        for (char *rest = page.bytes, *block; (block = next_block(&rest, &language));) {
            if (strcmp(language, "jsonc") != 0 || strncmp(block, "{\n", 2) != 0 ||
                strstr(block, "\"file\"") || strstr(block, "\"include\""))
                continue;
            scratch_write("example.json", block);
            const Outcome outcome = program_run("check example.json --frames 0");
            if (outcome.status != 0)
                fail_msg("in %s: %s", pages.gl_pathv[i], outcome.err);
            scenes++;
        }
        text_free(&page);
    }
    assert_in_range(scenes, 6, 1000);
    globfree(&pages);
}

TEST(links_lead_to_files) {
    glob_t pages = find_pages();
    Text target = {0}, broken = {0};
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        Text page = read_page(pages.gl_pathv[i]);
        for (char *link = page.bytes; (link = strstr(link, "]("));) {
            link += 2;
            const size_t length = strcspn(link, "#)");
            link[length] = '\0';
            text_clear(&target);
            path_beside(&target, pages.gl_pathv[i], link);
            if (length && strncmp(link, "http", 4) != 0 && access(target.bytes, F_OK) != 0)
                text_printf(&broken, "%s: %s\n", pages.gl_pathv[i], link);
            link += length + 1;
        }
        text_free(&page);
    }
    assert_string_equal(text_string(&broken), "");
    text_free(&target);
    globfree(&pages);
}

static glob_t find_scenes(void) {
    glob_t scenes;
    assert_int_equal(glob("scenes/*.json", 0, NULL, &scenes), 0);
    assert_in_range(scenes.gl_pathc, 20, 40);
    return scenes;
}

// How far the brightest pixel is above the darkest, as a share of its own brightness.
static double contrast_of(const char *path) {
    Picture picture;
    Error error;
    if (!picture_read(path, &picture, &error))
        fail_msg("%s", error.message);
    double least = INFINITY, most = 0;
    for (int i = 0; i < picture.width * picture.height; i++) {
        const double sum = picture.pixels[i].r + picture.pixels[i].g + picture.pixels[i].b;
        least = fmin(least, sum);
        most = fmax(most, sum);
    }
    picture_free(&picture);
    return (most - least) / most;
}

// Reading checks the values of every frame, but building each frame's shapes would take seconds a scene.
TEST(every_example_scene_passes_check) {
    glob_t scenes = find_scenes();
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const Outcome outcome = program_run("check --frames 0-:120 \"$PROJECT/%s\"", scenes.gl_pathv[i]);
        expect_outcome(outcome, 0, "no mistakes");
        if (strstr(outcome.err, "warning"))
            fail_msg("%s", outcome.err);
    }
    globfree(&scenes);
}

// Frame 1 has ten ticks of simulation behind it. A warning, as of samples that are not finite, is a failure.
TEST(every_example_scene_renders) {
    glob_t scenes = find_scenes();
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const Outcome outcome = program_run(
            "\"$PROJECT/%s\" --set timeline.duration=1 --set physics.preroll=0 --frames 1 --size 24x14 "
            "--quality unbiased --spp 2 -q -o small.pfm",
            scenes.gl_pathv[i]);
        if (outcome.status != 0 || *outcome.err)
            fail_msg("%s: %s", scenes.gl_pathv[i], outcome.err);
        if (!(contrast_of(scratch_path("small.pfm")) > 0.5))
            fail_msg("the picture of %s is blank", scenes.gl_pathv[i]);
    }
    globfree(&scenes);
}

TEST(the_gallery_shows_every_scene) {
    glob_t scenes = find_scenes();
    Text page = read_page("docs/gallery.md"), link = {0};
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        text_clear(&link);
        text_printf(&link, "](../%s#", scenes.gl_pathv[i]);
        if (!strstr(page.bytes, link.bytes))
            fail_msg("docs/gallery.md lacks %s", scenes.gl_pathv[i]);
    }
    text_free(&link);
    text_free(&page);
    globfree(&scenes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tutorial_can_be_followed),
        cmocka_unit_test(the_architecture_pages_examples_compile),
        cmocka_unit_test(whole_scenes_in_the_manual_pass_check),
        cmocka_unit_test(links_lead_to_files),
        cmocka_unit_test(every_example_scene_passes_check),
        cmocka_unit_test(every_example_scene_renders),
        cmocka_unit_test(the_gallery_shows_every_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
