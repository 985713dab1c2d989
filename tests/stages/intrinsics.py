"""Prints a module with a function for each of LLVM's portable intrinsics that gives floats."""

import json
import subprocess
from typing import Any

VECTOR = "<4 x double>"
TYPES = {"llvm_anyfloat_ty": "double", "llvm_anyvector_ty": VECTOR, "llvm_anyint_ty": "i32",
         "llvm_i32_ty": "i32", "llvm_i64_ty": "i64", "llvm_any_ty": "double"}
# Predicated, constrained and matrix intrinsics take metadata or constants: see corpus/library.
FAMILIES = ("vp_", "experimental_", "matrix_", "masked_", "fptrunc_round", "coro_", "call_",
            "convert_", "ssa_copy", "preserve_", "vector_partial", "vector_splice", "callbr_")


def records() -> dict[str, Any]:
    include = subprocess.check_output(["llvm-config", "--includedir"], text=True).strip()
    with open(f"{include}/llvm/IR/Intrinsics.td") as file:
        lines = [line for line in file if not line.startswith('include "llvm/IR/Intrinsics')]
    done = subprocess.run(["llvm-tblgen", "--dump-json", f"-I{include}"], input="".join(lines),
                          text=True, stdout=subprocess.PIPE, check=True)
    found: dict[str, Any] = json.loads(done.stdout)
    return found


def signature(all_records: dict[str, Any], intrinsic: dict[str, Any]) -> list[str]:
    """The results' types and then the parameters', with "?" for one that is not modelled."""
    names = [item["def"] for item in intrinsic["RetTypes"] + intrinsic["ParamTypes"]]
    overloaded = [TYPES.get(name, "?") for name in names if name.startswith("llvm_any")]
    types = []
    for name in names:
        classes = all_records[name]["!superclasses"]
        if "LLVMVectorElementType" in classes:
            types.append("double")
        elif classes[-1] == "LLVMMatchType":
            types.append(overloaded[all_records[name]["Number"]])
        else:
            types.append(TYPES.get(name, "?"))
    return types


def main() -> None:
    all_records = records()
    for record in sorted(all_records["!instanceof"]["Intrinsic"]):
        intrinsic, stem = all_records[record], record.removeprefix("int_")
        types, count = signature(all_records, intrinsic), len(intrinsic["RetTypes"])
        on_floats = any(item["def"] == "llvm_anyfloat_ty" for item in intrinsic["RetTypes"])
        if stem.startswith(FAMILIES) or not (on_floats or stem.startswith("vector_reduce_f")):
            continue
        result = types[0] if count == 1 else "{" + ", ".join(types[:count]) + "}"
        parameters = ", ".join(f"{type} %p{i}" for i, type in enumerate(types[count:]))
        name = intrinsic["LLVMName"] or "llvm." + stem.replace("_", ".")
        first = "%r" if count == 1 else "%first"
        print(f"define double @{stem}_of({parameters}) {{")
        print(f"  %r = call {result} @{name}({parameters})")
        print("" if count == 1 else f"  %first = extractvalue {result} %r, 0")
        print(f"  ret double {first}\n}}")


main()
