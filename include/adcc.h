/* Derivatives for C and C++, which adcc fills in. See adcc.h(3).
 *
 *   C     y = ADCC_GRADIENT(f, ADCC_ACTIVE(s, &ds), ADCC_ACTIVE(x, dx), ADCC_CONST(n));
 *         dy = ADCC_TANGENT(f, ADCC_ACTIVE(s, 1.0), ADCC_ACTIVE(x, dx), ADCC_CONST(n));
 *   C++   y = adcc::gradient(f, adcc::active(s, ds), adcc::active(x, dx), n);
 *         dy = adcc::tangent(f, adcc::active(s, 1.0), adcc::active(x, dx), n);
 *
 *   C     ADCC_JACOBIAN(J, f, ADCC_INPUT(x, n), ADCC_OUTPUT(y, m), ADCC_CONST(k));
 *         ADCC_HESSIAN(H, f, ADCC_INPUT(x, n), ADCC_CONST(k));
 *         ADCC_HVP(hv, v, f, ADCC_INPUT(x, n), ADCC_CONST(k));
 *   C++   adcc::jacobian(J, f, x, n, y, m, k);
 *         adcc::hessian(H, f, x, n, k);
 *         adcc::hvp(hv, v, f, x, n, k);
 *
 * Names that end in an underscore are not part of the interface. */
#ifndef ADCC_H
#define ADCC_H

/* The markers go by other names, so that a program may declare them as it likes. */
extern int adcc_const_ __asm__("enzyme_const");
extern int adcc_dup_ __asm__("enzyme_dup");
extern int adcc_add_into_ __asm__("enzyme_adcc_add_into");
extern int adcc_typed_ __asm__("enzyme_adcc_typed");
extern int adcc_input_ __asm__("enzyme_adcc_input");
extern int adcc_output_ __asm__("enzyme_adcc_output");
extern int adcc_interleave_ __asm__("enzyme_interleave");
extern int adcc_primal_return_ __asm__("enzyme_primal_return");
extern int adcc_const_return_ __asm__("enzyme_const_return");

#include "adcc/rules.h"

#ifdef __cplusplus
#include "adcc/matrices.hpp"
#include "adcc/templates.hpp"
#else
#include "adcc/macros.h"
#endif

#endif
