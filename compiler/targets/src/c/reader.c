#define NONE 0xFFFFu

typedef struct {
    const u8 *rest;
    const u16 *fold; /* The row that gave `unit`, if one did. */
    u16 from;        /* What that row folded. */
    u16 low;         /* The second half of a surrogate pair, if it is still to come. */
    u16 unit;        /* The next UTF-16 unit after folding, or zero at the end. */
} Reader;

/* The next UTF-16 unit. Bytes that are not UTF-8 give NONE, which is in no symbol. */
static u16 Unit(register Reader *reader) {
    u32 code = reader->low;
    u8 lead, more, count;
    reader->low = 0;
    if (code) return (u16)code;
    lead = *reader->rest;
    if (lead) ++reader->rest;
    if (lead < 0x80) return lead;
    if (lead < 0xC2 || lead > 0xF4) return NONE;
    more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    code = lead & (0x3Fu >> more);
    for (count = 0; count != more; ++count) {
        if ((*reader->rest & 0xC0) != 0x80) return NONE;
        code = (code << 6) | (*reader->rest++ & 0x3Fu);
    }
    if (more == 1) return (u16)code;
    if (more == 2) return code < 0x800 || (code >> 11) == 0x1B ? NONE : (u16)code;
    if (code < 0x10000ul || code > 0x10FFFFul) return NONE;
    reader->low = (u16)(0xDC00u | ((u16)code & 0x3FFu));
    return (u16)(0xD7C0u + (u16)(code >> 10));
}

static void Advance(register Reader *reader) {
    register const u16 *row = reader->fold;
    u16 unit;
    if (row && row[3] == reader->from) {
        reader->fold = row + 3;
        reader->unit = row[5];
        return;
    }
    reader->fold = 0;
    while ((unit = Unit(reader)) != 0) {
        for (row = FIRST_FOLD(unit); row[1] < unit;) row += 3;
        if (row[0] > unit) break;
        if (row[2]) {
            reader->fold = row;
            reader->from = unit;
            unit = (u16)(row[2] + (unit - row[0]));
            break;
        }
    }
    reader->unit = unit;
}

static void Start(Reader *reader, const char *text) {
    reader->rest = (const u8 *)text;
    reader->fold = 0;
    reader->low = 0;
    Advance(reader);
}

/* Walks the edges from a node for as long as it can, and gives the symbol there, or NONE. */
static u16 Symbol(Reader *reader, u16 node) {
    register const u16 *edge;
    u16 symbol = NONE;
    while (reader->unit) {
        u16 unit = reader->unit;
        for (edge = FIRST_EDGE(node, unit); edge[0] < node || (edge[0] == node && edge[2] < unit);) edge += 5;
        if (edge[0] != node || edge[1] > unit) break;
        symbol = edge[3];
        if (symbol != NONE) symbol = (u16)(symbol + (unit - edge[1]));
        node = edge[4];
        Advance(reader);
        if (!node) break;
    }
    return symbol;
}
