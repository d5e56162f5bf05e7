/* Each file in golden/ is `; run: PASS`, a graph, `; expect:`, and that graph once the pipeline has
 * reached the end of PASS. The argument --update rewrites the expectations: read the diff. */
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/pipeline.h"
#include "read_text.h"

#include <glob.h>

static const char EXPECT[] = "; expect:\n";

static void run(const char *path, bool update)
{
    frit_ctx ctx = {0};
    char pass[64];
    const char *text = read_text(&ctx, path);
    const char *marker = strstr(text, EXPECT);
    printf("%s\n", path);
    fflush(stdout);
    CHECK(marker && sscanf(text, "; run: %63s", pass) == 1);

    int length = (int)(marker - text);
    const char *input = frit_format(&ctx, "frit %d %.*s", FRIT_FORMAT_VERSION, length, text);
    frit_graph *g = frit_parse(&ctx, path, input, strlen(input));
    frit_pipeline pipeline = {.standalone = true, .verify = true, .last = pass};
    if (!g || !frit_optimise(g, &pipeline))
        CHECK_TEXT(ctx.message, "");
    const char *result = frit_print_bare(g);

    if (update) {
        FILE *file = fopen(path, "w");
        CHECK(file && fprintf(file, "%.*s%s%s", length, text, EXPECT, result) > 0);
        CHECK(fclose(file) == 0);
    } else {
        CHECK_TEXT(result, marker + strlen(EXPECT));
    }
    frit_ctx_release(&ctx);
}

int main(int argc, char *argv[])
{
    glob_t paths;
    CHECK(glob("golden/*.ir", 0, NULL, &paths) == 0);
    for (size_t k = 0; k < paths.gl_pathc; k++)
        run(paths.gl_pathv[k], argc > 1 && strcmp(argv[1], "--update") == 0);
    globfree(&paths);
}
