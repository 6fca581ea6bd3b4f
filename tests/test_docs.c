// The manual's examples run, and its links lead somewhere.
#include "base/file.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"

#include <glob.h>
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tutorial_can_be_followed),
        cmocka_unit_test(whole_scenes_in_the_manual_pass_check),
        cmocka_unit_test(links_lead_to_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
