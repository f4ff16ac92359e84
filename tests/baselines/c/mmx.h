/* Mega Man X, written by hand for the 6502: the baseline of the generated C, with its interface. */
#ifndef MMX_H
#define MMX_H

typedef unsigned char mmx_symbol;
typedef unsigned char mmx_error;
enum { MMX_OK, MMX_LENGTH, MMX_SYMBOL, MMX_PARITY, MMX_RANGE, MMX_NO_INTRO };

typedef struct mmx_state {
    unsigned char upgrades, sub_tanks, hearts, weapons, hadouken, intro_done;
} mmx_state;

typedef struct mmx_salt {
    unsigned char mask;
} mmx_salt;

typedef struct mmx_report {
    unsigned detail;
} mmx_report;

mmx_error mmx_encode_symbols_salted(const mmx_state *state, const mmx_salt *salt,
                                    mmx_symbol *symbols, mmx_report *report);

/* `salt` and `report` may be null. An error leaves `state` as it was. */
mmx_error mmx_decode_symbols(const mmx_symbol *symbols, unsigned length, mmx_state *state,
                             mmx_salt *salt, mmx_report *report);

#endif
