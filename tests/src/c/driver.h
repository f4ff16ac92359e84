/* What every test driver shares. It reads and writes 32-bit numbers, least significant byte first. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What fills memory that a codec must not read, or must leave alone. */
#define JUNK 0xA5

enum { STOP, GIVEN, LOWEST, SEEDED, DECODE, READ, INIT };

/* Whether `pass` writes its argument, or reads a number in its place. */
static int writing;

static unsigned long pass(unsigned long number) {
    unsigned char bytes[4];
    int i;
    if (writing) {
        for (i = 0; i < 4; ++i) bytes[i] = (unsigned char)(number >> (8 * i));
        fwrite(bytes, 1, 4, stdout);
        return number;
    }
    if (fread(bytes, 1, 4, stdin) != 4) abort();
    number = 0;
    for (i = 3; i >= 0; --i) number = number << 8 | bytes[i];
    return number;
}

#define PASS(member) ((member) = pass((unsigned long)(member)))
#define PASS_SIGNED(member) \
    (word = pass((unsigned long)(member)) & 0xFFFFFFFFul, \
     (member) = word >> 31 ? -(long)(0xFFFFFFFFul - word) - 1 : (long)word)

static unsigned long word;

/* Memory of just this size, so that the sanitizer sees any step outside it. */
static void *junk(size_t size) {
    void *memory = malloc(size + !size);
    if (!memory) abort();
    return memset(memory, JUNK, size);
}

static int is_junk(const void *memory, size_t size) {
    while (size) {
        if (((const unsigned char *)memory)[--size] != JUNK) return 0;
    }
    return 1;
}

static char *read_text(void) {
    size_t length = (size_t)pass(0);
    char *text = (char *)junk(length + 1);
    if (length && fread(text, 1, length, stdin) != length) abort();
    text[length] = 0;
    return text;
}

static void write_text(const char *text) {
    pass(strlen(text));
    fputs(text, stdout);
}
