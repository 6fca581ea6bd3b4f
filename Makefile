# make         builds ./animrender and installs nothing
# make demo    renders a short animation into output/
# make test    runs the tests, plain and under the sanitizers
# make install installs under PREFIX (/usr/local), within DESTDIR; make uninstall removes it
# make deb     builds a Debian package in build/, and make dist an archive of the source
# make test-kills, test-slurm, test-install try 100 kills, a real cluster and the package
# make test-threads renders scenes with simulators under ThreadSanitizer
# make bench   measures speed beside Embree, Bullet, Assimp and Mantaflow
# make fuzz    runs each reader under libFuzzer for FUZZ_SECONDS
# make lint    checks formatting, clang-tidy, shell scripts and layers

BUILD ?= build/release
PROGRAM ?= animrender
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*define VERSION "\(.*\)"/\1/p' src/base/version.h)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
SUBMAKE = +$(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

LIBRARIES = libcjson libpng stb libxxhash libzstd
# Contraction into fused multiply-adds would make results depend on the instruction set.
LANGUAGE = -std=c17 -D_GNU_SOURCE -Isrc -ffp-contract=off -fno-math-errno -pthread \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES) OpenEXR))
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers -Wvla -Wformat=2 $(WERROR)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP
# Of OpenEXR, only the C library: the rest would bring in the C++ runtime.
LDLIBS = $(shell pkg-config --silence-errors --libs $(LIBRARIES)) \
	$(filter -L% -lOpenEXRCore%,$(shell pkg-config --silence-errors --libs OpenEXR)) -lm -ldl -pthread

# A file named *.lanes.c is compiled once for each instruction set.
ISAS = $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
FLAGS_avx2 = -DLANES=8 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
FLAGS_avx512 = -DLANES=16 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mavx512f -mavx512dq -mavx512bw -mavx512vl
# GCC would clear and copy structs of vectors with string instructions, which are slow to start.
BY_VECTORS = $(foreach name,memset memcpy,-m$(name)-strategy=vector_loop:4096:noalign,libcall:-1:noalign)
TUNING_avx2 := $(shell $(CC) $(BY_VECTORS) -Werror -E - </dev/null >/dev/null 2>&1 && echo $(BY_VECTORS))

SOURCES = $(wildcard src/*/*.c src/*/*/*.c)
objects_of = $(1:%.c=$(BUILD)/%.o) \
	$(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/%.$(isa).o,$(filter %.lanes.c,$(1))))
LIBRARY = $(BUILD)/libanimrender.a
TEST_SUPPORT = $(call objects_of,$(wildcard tests/support/*.c))
TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
BENCHES = $(patsubst %.c,$(BUILD)/%,$(wildcard tools/bench/bench_*.c))
SANITIZE = BUILD=build/sanitize PROGRAM=build/sanitize/animrender \
	CFLAGS='-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'

.PHONY: all demo test test-programs bench bench-programs fuzz lint format reference gallery clean libraries
.PHONY: install uninstall deb dist test-kills test-threads test-slurm test-install
.SECONDARY:

all: $(PROGRAM)

libraries:
	@tools/packages --check build

$(PROGRAM): $(call objects_of,$(filter src/cli/%,$(SOURCES))) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(LIBRARY): $(call objects_of,$(filter-out src/cli/%,$(SOURCES)))
	@rm -f $@
	@$(AR) rcs $@ $^

# Changes, and so rebuilds everything, only when the flags do.
$(BUILD)/flags: libraries
	@mkdir -p $(@D)
	@flags='$(COMPILE) $(FLAGS_avx2) $(FLAGS_avx512) $(TUNING_avx2)'; echo "$$flags" | cmp -s - $@ || echo "$$flags" > $@

define compile
	@mkdir -p $(@D)
	@echo "cc $@"
	@$(COMPILE) $(1) -c -o $@ $<
endef

$(BUILD)/%.o: %.c $(BUILD)/flags
	$(call compile)
$(BUILD)/%.avx2.o: %.c $(BUILD)/flags
	$(call compile,$(FLAGS_avx2) $(TUNING_avx2))
$(BUILD)/%.avx512.o: %.c $(BUILD)/flags
	$(call compile,$(FLAGS_avx512))

# A frame's checkpoint is marked with the code that wrote it.
CODE = $(sort $(SOURCES) $(wildcard src/*/*.h src/*/*/*.h))
$(BUILD)/src/base/version.o: src/base/version.c $(CODE) $(BUILD)/flags
	$(call compile,-DSOURCES_CHECKSUM="\"$$(cat $(CODE) | cksum)\"")

$(TESTS): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs cmocka)

$(BENCHES): %: %.o $(call objects_of,tools/bench/workload.c) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(LDLIBS) $(shell tools/bench/embree-flags)

# Bullet is C++, so bench_X.c reaches it through bullet_X.cpp.
BULLET = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags bullet))
BULLET_BENCHES = $(patsubst tools/bench/bullet_%.cpp,$(BUILD)/tools/bench/bench_%,$(wildcard tools/bench/bullet_*.cpp))
$(BULLET_BENCHES): $(BUILD)/tools/bench/bench_%: $(BUILD)/tools/bench/bullet_%.o
$(BULLET_BENCHES): LDLIBS += $(shell pkg-config --libs bullet) -lstdc++
$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -Isrc $(BULLET) -Wall -Wextra $(WERROR) $(CFLAGS) -MMD -MP -c -o $@ $<

demo:
	@tools/packages build
	@$(SUBMAKE) all
	./$(PROGRAM) scenes/demo.json -o output/demo/

test-programs: $(PROGRAM) $(TESTS)

test:
	@tools/packages build test
	@$(SUBMAKE) test-programs
	@$(SUBMAKE) $(SANITIZE) test-programs
	@tools/run-tests $(BUILD):$(PROGRAM) build/sanitize:build/sanitize/animrender

test-kills: $(PROGRAM)
	tools/test-kills $(PROGRAM)

test-threads:
	@$(SUBMAKE) BUILD=build/threads PROGRAM=build/threads/animrender CFLAGS='-O1 -g1 -fsanitize=thread' all
	tools/test-threads build/threads/animrender

test-slurm: $(PROGRAM)
	@tools/packages test slurm
	tools/test-slurm $(PROGRAM)

test-install: deb
	tools/test-install build/animrender_$(VERSION)_$$(dpkg --print-architecture).deb

SHARE = $(DESTDIR)$(PREFIX)/share

install: $(PROGRAM)
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/man/man1" "$(SHARE)/bash-completion/completions" \
		"$(SHARE)/animrender" "$(SHARE)/doc/animrender"
	install -m 755 $(PROGRAM) "$(DESTDIR)$(PREFIX)/bin/animrender"
	./$(PROGRAM) manual > "$(SHARE)/man/man1/animrender.1"
	./$(PROGRAM) completion > "$(SHARE)/bash-completion/completions/animrender"
	./$(PROGRAM) schema > "$(SHARE)/animrender/animrender.schema.json"
	cp -R scenes "$(SHARE)/animrender/"
	cp -R README.md docs "$(SHARE)/doc/animrender/"
	chmod -R u=rwX,go=rX "$(SHARE)/man/man1/animrender.1" "$(SHARE)/bash-completion/completions/animrender" \
		"$(SHARE)/animrender" "$(SHARE)/doc/animrender"

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/animrender" "$(SHARE)/man/man1/animrender.1" \
		"$(SHARE)/bash-completion/completions/animrender" "$(SHARE)/animrender" "$(SHARE)/doc/animrender"

deb:
	@tools/packages build deb
	rm -rf build/deb
	@$(SUBMAKE) install DESTDIR=build/deb PREFIX=/usr
	tools/make-deb build/deb $(VERSION)

# Of the last commit.
dist:
	@mkdir -p build
	git archive --prefix=animrender-$(VERSION)/ -o build/animrender-$(VERSION).tar.gz HEAD

bench-programs: $(PROGRAM) $(BENCHES)

bench:
	@tools/packages build bench
	@$(SUBMAKE) bench-programs
	@for bench in $(BENCHES); do ANIMRENDER=./$(PROGRAM) $$bench || exit 1; done

FUZZ = BUILD=build/fuzz CC=clang \
	CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow -fno-sanitize-recover=all'
FUZZ_SECONDS ?= 300

$(BUILD)/fuzz: $(BUILD)/tools/fuzz/fuzz.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

fuzz:
	@tools/packages build fuzz
	@$(SUBMAKE) $(FUZZ) build/fuzz/fuzz
	tools/fuzz/run build/fuzz/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

C_FILES = $(shell find src tests tools -name '*.[ch]' -o -name '*.cpp')

# At its default depth the static analyser takes five times as long.
TIDY = $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=15000

lint:
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	tools/check-layers
	shellcheck .ci/run tools/local-slurm.sh $(shell grep -rl '^\#!/bin/sh' tools)
	flake8 --max-line-length 120 tools
	mypy --strict --cache-dir build/mypy tools/assets tools/bench/*.py
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- $(TIDY)
	$(foreach isa,$(ISAS),clang-tidy --quiet src/accel/traverse.lanes.c -- $(TIDY) $(FLAGS_$(isa)) &&) true

format:
	@clang-format -i $(C_FILES)

reference: $(PROGRAM)
	./$(PROGRAM) describe --markdown > docs/reference.md

gallery: $(PROGRAM)
	tools/gallery

clean:
	rm -rf build $(PROGRAM)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
