/* replay.c - runs fuzz_NAME over the files of tests/fuzz/seeds/NAME, without libFuzzer. */
#include "fuzz.h"
#include "unit.h"

#include <errno.h>

TEST(seeds_break_nothing)
{
    const char *source = g_getenv("SPAMLAB_SOURCE");
    g_autofree char *folder =
        g_build_filename(source ? source : ".", "tests/fuzz/seeds",
                         program_invocation_short_name + strlen("fuzz_"), NULL);
    g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);
    int replayed = 0;

    assert_non_null(seeds);
    for (const char *name; (name = g_dir_read_name(seeds)); replayed++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        gsize size;

        assert_true(g_file_get_contents(path, &text, &size, NULL));
        /* Without the NUL that GLib adds, so that ASan sees a read past the end. */
        uint8_t *exact = g_memdup2(text, size);
        LLVMFuzzerTestOneInput(exact, size);
        g_free(exact);
    }
    assert_true(replayed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(seeds_break_nothing) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
