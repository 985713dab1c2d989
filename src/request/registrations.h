/* What a program says about its own functions and data: registrations, annotations, attributes,
 * metadata, and calls that are hints. All of it becomes the marks of marks.h. */
#ifndef ADCC_REQUEST_REGISTRATIONS_H
#define ADCC_REQUEST_REGISTRATIONS_H

#include "request/fit.h"
#include "request/marks.h"

/* Turns registrations and annotations into attributes and metadata, and deletes the former. */
void registrations_read(struct front *front);
/* Checks the attributes and metadata, and adds the helper functions that they and hints need. */
void registrations_apply(struct front *front);
/* Once every request is answered: takes out the hints, the marks and the unused helpers. */
void registrations_finish(struct front *front);
/* Whether some function has a custom rule, which serves only its own direction. */
bool registrations_have_rules(LLVMModuleRef module);
/* False, after a diagnostic, if the input's optimiser may have inlined a registered function into
 * code that the request differentiates. */
bool registrations_survive(struct front *front, const struct request *request);

/* Shared by the files that make up this part. */

/* The metadata that name a function's rules, and the release of an allocator's blocks. */
#define RULE_TANGENT "enzyme_derivative"
#define RULE_AUGMENT "enzyme_augment"
#define RULE_REVERSE "enzyme_gradient"
#define RULE_SPLIT "enzyme_splitderivative"
#define RULE_RELEASE "enzyme_deallocator_fn"
#define RELEASE_ARGUMENTS "enzyme_deallocator"

typedef VEC(LLVMTypeRef) type_list;

/* The function that the metadata names, or NULL. */
LLVMValueRef registered_function(LLVMValueRef function, const char *kind);
bool registered_with_rule(LLVMValueRef function);
/* Whether a rule, or being inactive or like another function, takes the place of its body. */
bool registered_derivative(LLVMValueRef function);
/* A new internal function for `model`'s processor, with the builder in its first block. */
LLVMValueRef helper_begin(struct front *front, LLVMValueRef model, const char *name,
                          LLVMTypeRef result, type_list parameters);
value_list helper_parameters(struct front *front, LLVMValueRef function);
type_list helper_types(struct front *front, value_list values);
/* Makes a call or an invoke go to a function of the same result, with other arguments. */
LLVMValueRef helper_redirect(struct front *front, LLVMValueRef call, LLVMValueRef function,
                             value_list arguments);
void rules_adapt(struct front *front, LLVMValueRef function);
/* False if libm has no such function. */
bool like_adapt(struct front *front, LLVMValueRef function, const char *name);
void fixed_point_expand(struct front *front, LLVMValueRef call);
void hints_apply(struct front *front);
void hints_erase(struct front *front);

#endif
