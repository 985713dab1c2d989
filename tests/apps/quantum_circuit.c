// The energy of a spin chain in the state that a variational circuit prepares. Gates are compiled
// to a byte buffer and replayed on a state vector.
#include "both_modes.h"

#include <complex.h>
#include <stdarg.h>

enum { QUBITS = 4, STATES = 1 << QUBITS };
enum opcode { HALT, HADAMARD, ROTATE_X, PHASE, COUPLE, NOT_IF };

typedef double complex amplitude;

struct circuit {
    uint8_t code[512];
    size_t length;
};

// Each 'q' is a qubit and each 'a' an angle.
static void emit(struct circuit *c, int opcode, const char *operands, ...)
{
    va_list rest;
    va_start(rest, operands);
    c->code[c->length++] = (uint8_t)opcode;
    for (; *operands; operands++) {
        if (*operands == 'q') {
            c->code[c->length++] = (uint8_t)va_arg(rest, int);
            continue;
        }
        double angle = va_arg(rest, double);
        memcpy(c->code + c->length, &angle, sizeof angle);
        c->length += sizeof angle;
    }
    va_end(rest);
}

static double next_angle(const uint8_t **cursor)
{
    double angle;
    memcpy(&angle, *cursor, sizeof angle);
    *cursor += sizeof angle;
    return angle;
}

static void apply(amplitude *state, int qubit, unsigned controls, amplitude gate[2][2])
{
    for (unsigned i = 0, bit = 1U << qubit; i < STATES; i++) {
        if (i & bit || (i & controls) != controls)
            continue;
        amplitude low = state[i], high = state[i | bit];
        state[i] = gate[0][0] * low + gate[0][1] * high;
        state[i | bit] = gate[1][0] * low + gate[1][1] * high;
    }
}

static void run(const struct circuit *c, amplitude *state)
{
    for (const uint8_t *cursor = c->code; *cursor != HALT;) {
        int opcode = *cursor++, qubit = *cursor++;
        switch (opcode) {
        case HADAMARD:
            apply(state, qubit, 0,
                  (amplitude[2][2]){{M_SQRT1_2, M_SQRT1_2}, {M_SQRT1_2, -M_SQRT1_2}});
            break;
        case ROTATE_X: {
            double half = next_angle(&cursor) / 2;
            amplitude off = -I * sin(half);
            apply(state, qubit, 0, (amplitude[2][2]){{cos(half), off}, {off, cos(half)}});
            break;
        }
        case PHASE:
            apply(state, qubit, 0, (amplitude[2][2]){{1, 0}, {0, cexp(I * next_angle(&cursor))}});
            break;
        case NOT_IF:
            apply(state, qubit, 1U << *cursor++, (amplitude[2][2]){{0, 1}, {1, 0}});
            break;
        default: {
            unsigned pair = 1U << qubit | 1U << *cursor++;
            amplitude turn = cexp(I * next_angle(&cursor));
            for (unsigned i = 0; i < STATES; i++)
                state[i] = __builtin_parity(i & pair) ? state[i] / turn : state[i] * turn;
        }
        }
    }
}

static double expectation(const amplitude *state, const char *paulis)
{
    amplitude *image = memcpy(malloc(STATES * sizeof *state), state, STATES * sizeof *state),
              sum = 0;
    for (int qubit = 0; paulis[qubit]; qubit++)
        if (paulis[qubit] == 'X')
            apply(image, qubit, 0, (amplitude[2][2]){{0, 1}, {1, 0}});
        else if (paulis[qubit] == 'Z')
            apply(image, qubit, 0, (amplitude[2][2]){{1, 0}, {0, -1}});
    for (int i = 0; i < STATES; i++)
        sum += conj(state[i]) * image[i];
    free(image);
    return creal(sum);
}

static double energy(double *p)
{
    static const char *const terms[] = {"ZZ", "IZZ", "IIZZ", "X", "IX", "IIX", "IIIX", NULL};
    struct circuit circuit = {0};
    amplitude state[STATES] = {1};
    for (int q = 0; q < QUBITS; q++)
        emit(&circuit, HADAMARD, "q", q);
    for (size_t layer = 0; layer < 2; layer++) {
        for (int q = 1; q < QUBITS; q++)
            emit(&circuit, COUPLE, "qqa", q - 1, q, p[2 * layer]);
        for (int q = 0; q < QUBITS; q++)
            emit(&circuit, ROTATE_X, "qa", q, p[2 * layer + 1] * (1 + 0.1 * q));
    }
    emit(&circuit, PHASE, "qa", 2, p[4]);
    emit(&circuit, NOT_IF, "qq", 3, 0);
    run(&circuit, state);
    double sum = 0;
    for (const char *const *term = terms; *term; term++)
        sum -= (strchr(*term, 'X') ? 0.7 : 1) * expectation(state, *term);
    return sum;
}

int main(void)
{
    double x[] = {0.3, 0.8, 0.45, 0.35, 0.2};
    CHECK_BOTH_MODES(energy, x, 5);
    return 0;
}
