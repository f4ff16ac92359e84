/*
 * Written as one writes for cc65: bytes only, static variables, pointers in the zero page, plain
 * variables as indexes, and the tables and the working shared by both directions.
 */
#include "mmx.h"

#ifdef __CC65__
#pragma register-vars (on)
#endif

typedef unsigned char u8;

/* Where each digit's three bits are, most significant first, in the five bytes of the block. */
static const u8 BYTE[36] = {
    0, 1, 4, 0, 2, 3, 0, 1, 3, 1, 2, 3, 0, 2, 4, 1, 2, 3,
    0, 2, 4, 1, 2, 3, 0, 1, 4, 0, 2, 3, 0, 1, 3, 1, 2, 3
};
static const u8 MASK[36] = {
    32, 1, 8, 1, 8, 4, 128, 16, 32, 4, 16, 128, 4, 1, 2, 32, 64, 8,
    2, 4, 1, 8, 32, 16, 8, 2, 4, 16, 2, 64, 64, 128, 2, 64, 128, 1
};

static const u8 SHOWN[96] = {
    6, 1, 0, 3, 7, 2, 5, 4, 5, 4, 3, 0, 6, 7, 2, 1, 6, 4, 5, 0, 3, 2, 1, 7, 0, 2, 7, 4, 6, 5, 3, 1,
    1, 2, 4, 6, 3, 5, 0, 7, 7, 1, 3, 6, 0, 2, 5, 4, 3, 4, 0, 7, 6, 2, 1, 5, 3, 7, 4, 6, 0, 1, 2, 5,
    2, 6, 4, 1, 0, 7, 5, 3, 1, 4, 0, 3, 7, 6, 2, 5, 7, 6, 1, 5, 3, 0, 4, 2, 3, 6, 0, 2, 7, 1, 5, 4
};

static u8 block[5], i, bit, row, at, value, x;

static u8 parity(u8 byte) {
    x = byte;
    x ^= x >> 4;
    x ^= x >> 2;
    x ^= x >> 1;
    return x & 1;
}

/* Writes the three parity bits into the fourth byte, and the columns into the fifth. */
static void seal(void) {
    block[3] &= 0xF1;
    if (parity(block[2])) block[3] |= 2;
    if (parity(block[1])) block[3] |= 4;
    if (parity(block[0])) block[3] |= 8;
    x = block[0] ^ block[1] ^ block[2] ^ block[3];
    x ^= x >> 4;
    block[4] = x & 15;
}

/* It is its own inverse. */
static void scramble(void) {
    x = block[3] & 0xF0;
    x |= x >> 4;
    block[0] ^= x;
    block[1] ^= x;
    block[2] ^= x;
}

static u8 lacks_intro(void) {
    return !(block[3] & 0x10) && (block[0] | block[1] | block[2]);
}

mmx_error mmx_encode_symbols_salted(register const mmx_state *state, const mmx_salt *salt,
                                    mmx_symbol *symbols, mmx_report *report) {
    (void)report;
    value = salt->mask;
    if (state->upgrades > 15 || state->sub_tanks > 15 || state->hadouken > 1 ||
        state->intro_done > 1 || value > 7) {
        return MMX_RANGE;
    }
    block[0] = (u8)(state->sub_tanks << 4) | state->upgrades;
    block[1] = state->hearts;
    block[2] = state->weapons;
    block[3] = (u8)(value << 5) | state->hadouken;
    if (state->intro_done) block[3] |= 0x10;
    if (lacks_intro()) return MMX_NO_INTRO;
    seal();
    scramble();
    bit = i = 0;
    do {
        value = i;
        row = 3;
        do {
            value <<= 1;
            at = BYTE[bit];
            if (block[at] & MASK[bit]) ++value;
            ++bit;
        } while (--row);
        x = SHOWN[value];
        symbols[i] = x;
    } while (++i != 12);
    return MMX_OK;
}

mmx_error mmx_decode_symbols(const mmx_symbol *symbols, unsigned length, register mmx_state *state,
                             mmx_salt *salt, mmx_report *report) {
    if (length != 12) {
        if (report) report->detail = length;
        return MMX_LENGTH;
    }
    block[0] = block[1] = block[2] = block[3] = block[4] = bit = i = 0;
    do {
        x = symbols[i];
        if (x > 7) {
            if (report) report->detail = ++i;
            return MMX_SYMBOL;
        }
        for (value = (u8)(i << 3); SHOWN[value] != x;) ++value;
        row = 3;
        do {
            if (value & 4) {
                at = BYTE[bit];
                x = block[at] | MASK[bit];
                block[at] = x;
            }
            value <<= 1;
            ++bit;
        } while (--row);
    } while (++i != 12);
    scramble();
    value = block[3];
    row = block[4];
    seal();
    if (value != block[3] || row != block[4]) return MMX_PARITY;
    if (lacks_intro()) return MMX_NO_INTRO;
    state->upgrades = block[0] & 15;
    state->sub_tanks = block[0] >> 4;
    state->hearts = block[1];
    state->weapons = block[2];
    state->hadouken = value & 1;
    state->intro_done = (value >> 4) & 1;
    if (salt) salt->mask = value >> 5;
    return MMX_OK;
}
