#include "base/cpu.h"
#include "scene/document.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <stb_image.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char SCENE[] =
    "{\"timeline\": {\"fps\": 3, \"duration\": 4}, \"image\": {\"width\": 12, \"height\": 8}, \"render\": "
    "{\"spp\": 2},\n"
    " \"materials\": {\"gold\": {\"type\": \"metal\"}},\n"
    " \"objects\": [{\"type\": \"sphere\", \"name\": \"ball\", \"material\": \"gold\",\n"
    "   \"position\": [{\"keys\": [{\"t\": 0, \"value\": 0}, {\"t\": 1, \"value\": 1}]}, "
    "0.30000000000000004, 0],\n"
    "   \"radius\": {\"keys\": [{\"t\": 0, \"value\": 1}, {\"t\": 4, \"value\": 2}]}},\n"
    "  {\"type\": \"mesh\", \"name\": \"a \\\"sail\\\"\", \"position\": [0, 0, -2], \"scale\": [2, 1, 1],\n"
    "   \"vertices\": [[0, 0, 0], [1, 0, 0], [0, 3, 0]], \"faces\": [[0, 1, 2]]}]}";

static int set_up(void **state) {
    (void)state;
    scratch_write("s.json", SCENE);
    return 0;
}

static bool exists(const char *name) {
    return access(scratch_path(name), F_OK) == 0;
}

static Json *parse(const char *text) {
    Json *json = cJSON_ParseWithOpts(text, NULL, true);
    if (!json)
        fail_msg("this is not one JSON value:\n%.2000s", text);
    return json;
}

static double number_at(const Json *json, const char *path) {
    return cJSON_GetNumberValue(json_follow(json, path));
}

TEST(help_and_version_are_data) {
    const Outcome help = expect_success(program_run("s.json --help"));
    expect_contains(help.out, "--frames");
    assert_string_equal(help.err, "");
    expect_contains(expect_success(program_run("--version")).out, "animrender 0.");
}

TEST(mistakes_in_the_command_give_status_2_and_advice) {
    static const char *const CASES[][2] = {
        {"", "name a scene"},
        {"gone.json", "cannot open \"gone.json\""},
        {"bunny.obj", "cannot open \"bunny.obj\""},
        {"chek s.json", "unknown command \"chek\"; did you mean \"check\"?"},
        {"s.json check", "the command comes first"},
        {"s.json frames/", "write -o frames/"},
        {"s.json --frame 1", "did you mean --frames?"},
        {"s.json --samples 1", "did you mean --spp?"},
        {"s.json --spp --quiet", "--spp needs a value"},
        {"s.json --quiet=1", "--quiet takes no value"},
        {"s.json --points", "--points does not apply to render"},
        {"s.json --spp 0", "--spp 0: render.spp: is 0, but must be at least 1"},
        {"s.json --size 12", "like 1280x720"},
        {"s.json --threads 0", "from 1 to 1024"},
        {"s.json --frames 3-1", "write 1-3"},
        {"s.json --frames 0-5:0", "write frames like"},
        {"s.json --frames 12", "the timeline has frames 0 to 11"},
        {"s.json --frames 99999999999999999999-", "the timeline has frames 0 to 11"},
        {"s.json -o one.png", "12 frames would overwrite one file"},
        {"s.json -o %d_%d.png", "room for one frame number"},
        {"s.json -o v1.2", "or with / for a folder"},
        {"s.json -o '#_##.png'", "room for one frame number"},
        {"s.json -o film.avi", ".mov or .gif for a video"},
        {"s.json -o film.mp4 --shard 1/2", "animrender encode"},
        {"s.json --shard 0/8", "write 1/8 to 8/8"},
        {"s.json --shard 3", "like 3/8"},
        {"s.json --time-limit -1", "render.time_limit"},
        {"s.json --checkpoint soon", "a number of seconds"},
        {"s.json --progress xml", "choose bar, lines or json"},
        {"bake s.json", "--cache cache/"},
        {"encode", "name the frames"},
        {"encode nothing/", "render some first"},
        {"init s.json", "exists already"},
        {"submit s.json --qos=low", "write --sbatch --qos=VALUE"},
        {"submit s.json --sbatch qos", "no option of sbatch"},
        {"submit - <s.json", "save it in a file"},
        {"s.json -o -", "frames go to files"},
        {"s.json --set render.spp", "write a key path and a value"},
        {"s.json --set 'include=[\"s.json\"]'", "write \"include\" in the scene"},
        {"s.json --set render.sp=1", "--set render.sp=1: render.sp: unknown key; did you mean \"spp\"?"},
        {"s.json --set objects.bal.scale=1", "objects has no \"bal\"; did you mean \"ball\"?"},
        {"s.json --set materials.glod.color=red", "materials has no \"glod\"; did you mean \"gold\"?"},
        {"s.json --set 'objects[2].scale=1'", "a position below 2"},
        {"s.json --set 'objects[0].scale[1]=1'", "objects[0] has no \"scale\"; set the whole of it"},
        {"s.json --set objects.ball.material.color=red", "objects.ball.material is a string"},
        {"s.json --set 'objects.ball.scale=[1,2'", "this [ is never closed"},
        {"describe spehre", "did you mean \"sphere\"?"},
        {"describe sphere --markdown", "prints the whole reference"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(expect_outcome(program_run("%s", CASES[i][0]), 2, CASES[i][1]).out, "");
    expect_outcome(shell_run("ANIMRENDER_ISA=sse \"$ANIMRENDER\" s.json"), 2,
                   "choose baseline, avx2 or avx512");
    assert_false(exists("output"));
}

TEST(check_gives_its_verdict_on_standard_error) {
    assert_string_equal(
        expect_outcome(program_run("check s.json"), 0, "s.json: no mistakes in 12 frames\n").out, "");
    assert_string_equal(expect_success(program_run("check -q s.json")).err, "");
    scratch_write("bad.json", "{\"version\": 2,\n \"objects\": [{\"type\": \"cube\"}]}");
    const Outcome bad = expect_outcome(program_run("check bad.json"), 2, "");
    assert_string_equal(
        bad.err, "bad.json:1:2: version: is 2, but must be 1\n"
                 "bad.json:2:15: objects[0].type: unknown object type \"cube\"; did you mean \"box\"?\n");
    assert_string_equal(expect_outcome(program_run("bad.json -o never/"), 2, "").err, bad.err);
    assert_false(exists("never"));
    expect_outcome(shell_run("cat bad.json | \"$ANIMRENDER\" check -"), 2, "<stdin>:2:15: ");
    scratch_write("still.json", "{\"camera\": {\"fov\": {\"keys\": [{\"t\": 1, \"value\": 9}]}}}");
    expect_outcome(program_run("check still.json"), 0, "it is animated but has no \"timeline\"");
}

TEST(outputs_are_folders_patterns_or_one_file) {
    scratch_write("out/old.d/keep", "");
    static const char *const CASES[][3] = {
        {"", "output/frame_0011.png", "\x89PNG"},
        {"-o out/new/deep/", "out/new/deep/frame_0011.png", "\x89PNG"},
        {"-o out/plain", "out/plain/frame_0011.png", "\x89PNG"},
        {"-o out/old.d", "out/old.d/frame_0011.png", "\x89PNG"},
        {"-o out/50%%_%03d.JPG", "out/50%_011.JPG", "\xff\xd8"},
        {"-o 'out/take#2/###.exr'", "out/take#2/011.exr", "v/1"},
        {"--output=out/%d/a.hdr", "out/11/a.hdr", "#?RADIANCE"},
        {"-o 'out/a still.pfm'", "out/a still.pfm", "PF\n12 8\n"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(
            expect_outcome(program_run("s.json --frames 11 %s", CASES[i][0]), 0, CASES[i][1]).out, "");
        assert_memory_equal(expect_success(shell_run("cat '%s'", CASES[i][1])).out, CASES[i][2],
                            strlen(CASES[i][2]));
    }
    assert_string_equal(shell_run("find out output -type f | wc -l").out, "9\n");
}

TEST(a_frame_alone_equals_that_frame_in_a_sequence) {
    expect_success(program_run("s.json -o all/%%d.pfm --threads 3"));
    assert_string_equal(shell_run("ls all | wc -l").out, "12\n");
    expect_success(
        shell_run("ANIMRENDER_ISA=baseline \"$ANIMRENDER\" s.json -o alone.pfm --frames 7 --threads 1"));
    expect_success(program_run("s.json -o seeded.pfm --frames 7 --seed 1"));
    expect_success(
        shell_run("cmp all/7.pfm alone.pfm && ! cmp all/6.pfm alone.pfm && ! cmp seeded.pfm alone.pfm"));
}

TEST(frames_come_in_order_and_once) {
    static const char *const CASES[][2] = {{"9-10,1, 5,1", "1,5,9,10,"},
                                           {"1-9:4", "1,5,9,"},
                                           {"1-10x3", "1,4,7,10,"},
                                           {"10-", "10,11,"},
                                           {"2-:5", "2,7,"},
                                           {"3-4:99999999999999999999", "3,"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(
            shell_run("\"$ANIMRENDER\" inspect s.json --frames '%s' | cut -d ' ' -f 2 | tr -d '\\n'",
                      CASES[i][0])
                .out,
            CASES[i][1]);
}

TEST(options_override_the_scene_and_the_last_wins) {
    expect_success(
        program_run("s.json --frames 0 -o set.png --set image.width=99 --size 5x3 --set 'objects=[]'"
                    " --set 'image.background=#ff8000' --set image.tonemap=none --set image.dither=false"));
    int width = 0, height = 0, channels = 0;
    unsigned char *pixels = stbi_load(scratch_path("set.png"), &width, &height, &channels, 3);
    assert_true(pixels && width == 5 && height == 3);
    assert_memory_equal(pixels, "\xff\x80\x00", 3);
    stbi_image_free(pixels);

    Json *frame =
        parse(expect_success(
                  program_run(
                      "inspect s.json --frames 0 --set camera.fov=20 --set 'objects[0].position[2]=5'"
                      " --set objects.ball.name=orb --set 'materials.new={}' --set objects.orb.material=new"))
                  .out);
    expect_near(number_at(frame, "camera.fov"), 20, 0);
    expect_near(number_at(frame, "objects.orb.position[2]"), 5, 0);
    cJSON_Delete(frame);
}

TEST(paths_are_relative_to_where_they_are_written) {
    scratch_write("sub/beside.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_write("sub/m.json", "{\"objects\": [{\"type\": \"mesh\", \"file\": \"beside.obj\"}]}");
    expect_success(program_run("check sub/m.json"));
    expect_success(program_run("check sub/m.json --set objects.0.file=sub/beside.obj"));
    expect_success(shell_run("cd sub && \"$ANIMRENDER\" check - <m.json"));
}

TEST(inspect_prints_world_space_with_exact_digits) {
    const Outcome outcome = expect_success(program_run("inspect s.json --frames 1 --points"));
    assert_string_equal(outcome.err, "");
    expect_contains(outcome.out, "\"position\": [0.3333333333333333, 0.30000000000000004, 0]");
    expect_contains(outcome.out, "\"matrix\": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -2, 0, 0, 0, 1]");
    expect_contains(outcome.out, "\"bounds\": [[0, 0, -2], [2, 3, -2]]");
    expect_contains(outcome.out, "\"points\": [[0, 0, -2], [2, 0, -2], [0, 3, -2]]");
    Json *frame = parse(outcome.out);
    expect_near(number_at(frame, "time"), 1.0 / 3, 0);
    expect_near(number_at(frame, "objects.ball.bounds[1][2]"), 1 + 1.0 / 12, 1e-12);
    expect_near(number_at(frame, "objects.a \"sail\".position[2]"), -2, 0);
    cJSON_Delete(frame);
    assert_null(strstr(expect_success(program_run("inspect s.json")).out, "points"));
}

TEST(describe_lists_types_and_their_keys) {
    expect_contains(expect_success(program_run("describe")).out, " sphere ");
    const char *sphere = expect_success(program_run("describe Sphere")).out;
    expect_contains(sphere, "number, 0 or more, in m ~; default 1");
    expect_contains(sphere, "pivot");
    expect_contains(expect_success(program_run("describe fps")).out, "fps is a key of:\n  timeline ");
}

static int count_references(const Json *node, const Json *definitions) {
    static const char LEAD[] = "#/definitions/";
    int count = 0;
    JSON_FOR_EACH (child, node) {
        if (child->string && json_member(node, child->string) != child)
            fail_msg("%s is repeated", child->string);
        count += count_references(child, definitions);
    }
    const char *target = cJSON_GetStringValue(json_member(node, "$ref"));
    if (target &&
        (strncmp(target, LEAD, strlen(LEAD)) != 0 || !json_member(definitions, target + strlen(LEAD))))
        fail_msg("%s leads nowhere", target);
    return count + (target != NULL);
}

TEST(the_schema_is_json_whose_references_resolve) {
    Json *schema = parse(expect_success(program_run("schema")).out);
    const Json *definitions = json_member(schema, "definitions");
    assert_true(count_references(schema, definitions) > 30);
    expect_near(number_at(json_member(definitions, "object.sphere"), "properties.radius.default"), 1, 0);
    cJSON_Delete(schema);
}

#define ENDLESS "s.json --size 600x600 --spp 16000000"

TEST(an_unwritable_destination_is_found_before_rendering) {
    expect_outcome(program_run(ENDLESS " -o s.json/frames/"), 1, "\"s.json\": a file has that name");
    scratch_write("taken/frame_0000.png/keep", "");
    expect_outcome(program_run(ENDLESS " -o taken/"), 1, "cannot write \"taken/frame_0000.png\"");
}

TEST(a_full_disk_gives_status_1_and_spares_the_old_frame) {
    scratch_write("full/0.pfm", "old");
    expect_outcome(shell_run("ulimit -f 1; \"$ANIMRENDER\" s.json -o full/%%d.pfm"), 1,
                   "cannot write \"full/0.pfm\": File too large");
    assert_int_equal(scratch_count("full"), 1);
    assert_string_equal(shell_run("cat full/0.pfm").out, "old");
    expect_outcome(shell_run("ulimit -f 1; \"$ANIMRENDER\" inspect s.json"), 1,
                   "cannot write to standard output");
}

TEST(a_log_gets_a_line_for_each_frame) {
    const char *log = expect_success(program_run("s.json --frames 4,9 -o log/")).err;
    assert_null(strpbrk(log, "\r\033"));
    assert_ptr_equal(strstr(log, "frame 4 (1 of 2)   50%  0:"), log);
    expect_contains(log, " s  log/frame_0004.png\nframe 9 (2 of 2)  100%  0:00 left  ");
    expect_contains(log,
                    " log/frame_0009.png\nfor a video: animrender encode log/ --frames 4,9 -o log.mp4\n");
    assert_string_equal(expect_success(program_run("s.json --frames 4 -o log/ --quiet")).err, "");
}

static Text shown_on_terminal(const char *type, unsigned short columns) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    assert_int_equal(ioctl(terminal, TIOCSWINSZ, &(struct winsize){24, columns}), 0);
    expect_success(
        shell_run("TERM=%s \"$ANIMRENDER\" s.json --frames 0-2 -o bar/ 2>%s", type, ptsname(terminal)));
    Text shown = {0};
    char bytes[256];
    for (ssize_t got; (got = read(terminal, bytes, sizeof bytes)) > 0;)
        text_append(&shown, bytes, (size_t)got);
    close(terminal);
    return shown;
}

TEST(a_terminal_gets_a_bar_that_fits) {
    static const unsigned short WIDTHS[] = {60, 20};
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++) {
        Text shown = shown_on_terminal("xterm", WIDTHS[i]);
        const char *text = text_string(&shown);
        expect_contains(text, "\rframe 0 (1 of 3)");
        expect_between((double)strcspn(text + 1, "\033"), 16, WIDTHS[i] - 1);
        assert_int_equal(strstr(text, "..]\033[K") != NULL, i == 0);
        expect_contains(text, "\r\033[K3 frames in 0:");
        text_free(&shown);
    }
    Text plain = shown_on_terminal("dumb", 80);
    expect_contains(text_string(&plain), "bar/frame_0001.png");
    assert_null(strchr(text_string(&plain), '\033'));
    text_free(&plain);
}

static void wait_for_files(const char *folder, int count) {
    for (double start = cpu_seconds(); scratch_count(folder) < count && cpu_seconds() < start + 60;)
        usleep(500);
}

// Frames this small spend much of their time being written, which is when a signal could leave litter.
#define MANY_FRAMES                                                                                          \
    "exec \"$ANIMRENDER\" s.json -q --size 1x1 --threads 2 --set timeline.duration=1e5 -o stop/%%d.pfm"

TEST(signals_end_it_as_shells_expect_and_leave_only_whole_frames) {
    static const int STOPS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < 3 * COUNT_OF(STOPS); i++) {
        const pid_t child = shell_start(MANY_FRAMES);
        wait_for_files("stop", 3);
        kill(child, STOPS[i % COUNT_OF(STOPS)]);
        expect_outcome(shell_wait(child), 128 + STOPS[i % COUNT_OF(STOPS)], "");
        assert_string_equal(shell_run("find stop -name '*.tmp' -o -empty; rm -r stop").out, "");
    }
    const pid_t child = shell_start("trap '' HUP; " MANY_FRAMES); // as nohup does
    wait_for_files("stop", 3);
    kill(child, SIGHUP);
    kill(child, SIGTERM);
    expect_outcome(shell_wait(child), 128 + SIGTERM, "");
}

TEST(the_reference_page_is_current) {
    if (shell_run("\"$ANIMRENDER\" describe --markdown | cmp - \"$PROJECT/docs/reference.md\"").status != 0)
        fail_msg("docs/reference.md is stale; run \"make reference\"");
}

TEST(the_layer_check_finds_wrong_includes_and_exits) {
    scratch_write("src/geom/poly/a.c",
                  "#include \"base/text.h\"\n#include \"geom/mesh.h\"\n#include <sys/stat.h>\n");
    scratch_write("src/cli/main.c", "#include \"shot/shot.h\"\nint main(void) { exit(0); }\n");
    expect_success(shell_run("\"$PROJECT/tools/check-layers\" src"));
    static const char *const CASES[][2] = {
        {"\n#include \"scene/scene.h\"\n", "src/image/b.h:2: image/ may not include from scene/"},
        {"#include \"accel/bvh.h\"\n", "image/ may not include from accel/"},
        {"#include <scene/scene.h>\n", "image/ may not include from scene/"},
        {"#include \"../base/text.h\"\n", "include by the path from src/"},
        {"void f(void) { _exit(1); }\n", "only cli/ may exit"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scratch_write("src/image/b.h", CASES[i][0]);
        expect_contains(expect_outcome(shell_run("\"$PROJECT/tools/check-layers\" src"), 1, "").out,
                        CASES[i][1]);
    }
}

// A machine on which the packages in $LACKS are missing until apt-get installs something.
// Only its programs are on the PATH, so nothing can reach the real package manager.
static Outcome run_packages(const char *machine, const char *absent_program, const char *arguments) {
    static const char *const MOCKS[][2] = {
        {"mock/cc", ""},
        {"mock/ffmpeg", ""},
        {"mock/id", "echo $USER_ID"},
        {"mock/sudo", "printf 'sudo '; \"$@\""},
        {"mock/env", "shift; \"$@\""},
        {"mock/apt-get", "echo \"apt-get $*\"; [ $1 = update ] || eval \"${INSTALL:-: >mock/done}\""},
        {"mock/pkg-config", "[ -e mock/done ] || case $LACKS in *$2*) exit 1; esac"},
        {"mock/find", "[ -e mock/done ] || case $LACKS in *font*) exit 1; esac; echo font.ttf"},
    };
    Text script = {0};
    for (size_t i = 0; i < COUNT_OF(MOCKS); i++) {
        text_clear(&script);
        text_printf(&script, "#!/bin/sh\n%s\n", MOCKS[i][1]);
        scratch_write(MOCKS[i][0], script.bytes);
    }
    text_free(&script);
    return shell_run("chmod +x mock/*; rm -f mock/done mock/%s; CC=cc PATH=\"$PWD/mock\" USER_ID=1000 %s "
                     "\"$PROJECT/tools/packages\" %s",
                     absent_program, machine, arguments);
}

#define INSTALL "apt-get install -y -qq --no-install-recommends "

TEST(missing_packages_are_named_and_installed) {
    Outcome outcome = expect_success(run_packages("LACKS=", "none", "build test"));
    assert_true(!*outcome.out && !*outcome.err);
    outcome = expect_outcome(run_packages("LACKS=libpng,cmocka,font", "none", "build test"), 0,
                             ": libpng-dev fonts-dejavu-core libcmocka-dev\n");
    assert_string_equal(outcome.out, "sudo apt-get update -qq\nsudo " INSTALL
                                     "libpng-dev fonts-dejavu-core libcmocka-dev\n");
    outcome = expect_success(run_packages("LACKS=stb,cmocka USER_ID=0", "none", "build"));
    assert_string_equal(outcome.out, "apt-get update -qq\n" INSTALL "libstb-dev\n");
    expect_outcome(run_packages("LACKS=stb INSTALL=false", "none", "build"), 1,
                   "As root, run: apt-get install libstb-dev");
    expect_outcome(run_packages("LACKS=stb INSTALL=true", "none", "build"), 1, "Still missing");
}

TEST(packages_are_only_named_where_they_cannot_or_must_not_be_installed) {
    assert_string_equal(
        expect_outcome(run_packages("LACKS=stb", "none", "--check build"), 1, "libstb-dev").out, "");
    assert_string_equal(expect_success(run_packages("LACKS=font", "none", "--check build")).err, "");
    assert_string_equal(expect_outcome(run_packages("LACKS=stb", "sudo", "build"), 1, "There is no sudo").out,
                        "");
    assert_string_equal(
        expect_outcome(run_packages("LACKS=stb", "apt-get", "build"), 1, "this system's package manager").out,
        "");
    expect_outcome(run_packages("LACKS=", "none", "biuld"), 2, "unknown job");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_are_data),
        cmocka_unit_test(mistakes_in_the_command_give_status_2_and_advice),
        cmocka_unit_test(check_gives_its_verdict_on_standard_error),
        cmocka_unit_test(outputs_are_folders_patterns_or_one_file),
        cmocka_unit_test(a_frame_alone_equals_that_frame_in_a_sequence),
        cmocka_unit_test(frames_come_in_order_and_once),
        cmocka_unit_test(options_override_the_scene_and_the_last_wins),
        cmocka_unit_test(paths_are_relative_to_where_they_are_written),
        cmocka_unit_test(inspect_prints_world_space_with_exact_digits),
        cmocka_unit_test(describe_lists_types_and_their_keys),
        cmocka_unit_test(the_schema_is_json_whose_references_resolve),
        cmocka_unit_test(an_unwritable_destination_is_found_before_rendering),
        cmocka_unit_test(a_full_disk_gives_status_1_and_spares_the_old_frame),
        cmocka_unit_test(a_log_gets_a_line_for_each_frame),
        cmocka_unit_test(a_terminal_gets_a_bar_that_fits),
        cmocka_unit_test(signals_end_it_as_shells_expect_and_leave_only_whole_frames),
        cmocka_unit_test(the_reference_page_is_current),
        cmocka_unit_test(the_layer_check_finds_wrong_includes_and_exits),
        cmocka_unit_test(missing_packages_are_named_and_installed),
        cmocka_unit_test(packages_are_only_named_where_they_cannot_or_must_not_be_installed),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
