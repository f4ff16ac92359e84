/* Times one scheme's generated C, and prints nanoseconds to encode, decode, reject and read messy
   input. Its arguments are the three files of inputs. The scheme is described by the macros NAME,
   CONSTANT, SALTED, KEYED, BLOCK and VARYING. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "codec.h"

enum { MOST = 4096, BUDGET_NS = 240000000 };

typedef struct {
    size_t count;
    char *bytes[MOST];
    uint32_t lengths[MOST];
} Inputs;

typedef struct {
    NAME(state) state;
#if SALTED
    NAME(salt) salt;
#endif
} Save;

#if SALTED
#define SALT(save) &(save)->salt,
#define ENCODER(name) NAME(name##_salted)
#else
#define SALT(save)
#define ENCODER(name) NAME(name)
#endif

#if KEYED
static NAME(key) key;
#define KEY &key,
#else
#define KEY
#endif

static int decode(const Inputs *inputs, size_t i, Save *save) {
#if BLOCK
    const NAME(symbol) *bytes = (const NAME(symbol) *)inputs->bytes[i];
    return NAME(decode_symbols)(bytes, inputs->lengths[i], KEY & save->state, SALT(save) NULL);
#else
    return NAME(decode)(inputs->bytes[i], KEY & save->state, SALT(save) NULL);
#endif
}

static int encode(const Save *save) {
#if BLOCK && VARYING
    static NAME(symbol) bytes[CONSTANT(MAX_LENGTH)];
    unsigned length;
    return ENCODER(encode_symbols)(&save->state, SALT(save) KEY bytes, &length, NULL);
#elif BLOCK
    static NAME(symbol) bytes[CONSTANT(MAX_LENGTH)];
    return ENCODER(encode_symbols)(&save->state, SALT(save) KEY bytes, NULL);
#else
    static char text[CONSTANT(TEXT_SIZE)];
    return ENCODER(encode)(&save->state, SALT(save) KEY text, NULL);
#endif
}

static void load(const char *path, Inputs *inputs) {
    FILE *file = fopen(path, "rb");
    if (!file) abort();
    while (inputs->count < MOST && fread(&inputs->lengths[inputs->count], 4, 1, file)) {
        size_t size = inputs->lengths[inputs->count] + 1;
        char *bytes = inputs->bytes[inputs->count++] = malloc(size);
        if (!bytes || fread(bytes, 1, size, file) != size) abort();
    }
    fclose(file);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    static Inputs inputs[3];
    static Save scratch;
    double best[4] = {NAN, NAN, NAN, NAN};
    if (argc != 4) abort();
    for (int kind = 0; kind < 3; ++kind) load(argv[kind + 1], &inputs[kind]);
    Save *saves = calloc(inputs[0].count, sizeof(Save));
    for (size_t i = 0; i < inputs[0].count; ++i) {
        if (!saves || decode(&inputs[0], i, &saves[i]) || encode(&saves[i])) abort();
    }
    for (double begun = now(); now() - begun < BUDGET_NS;) {
        for (int job = 0; job < 4; ++job) {
            const Inputs *from = &inputs[job == 0 ? 0 : job - 1];
            double start = now();
            for (size_t i = 0; i < from->count; ++i) {
                int failed = job == 0 ? encode(&saves[i]) : decode(from, i, &scratch);
                if (!failed == (job == 2)) abort();
            }
            double time = (now() - start) / (double)from->count;
            if (from->count && !(best[job] < time)) best[job] = time;
        }
    }
    printf("%f %f %f %f\n", best[0], best[1], best[2], best[3]);
    free(saves);
    return 0;
}
