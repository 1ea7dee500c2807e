"""Writes enums.h and tables.inc from the JSON grammars of SPIRV-Headers."""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Extended instructions share the core's opcode space: (prefix, first opcode, grammar).
GLSL = ("Glsl", 0x2400, "extinst.glsl.std.450")
OPENCL = ("Cl", 0x2500, "extinst.opencl.std.100")
# These stay OpExtInst in the IR. Their opcodes only say which operands are ids.
CL_DEBUG = ("ClDebug", 0x2600, "extinst.opencl.debuginfo.100")
OLD_DEBUG = ("OldDebug", 0x2680, "extinst.debuginfo")
OPCODE_COUNT = 0x2700
# Its numbers serve OpenCL.DebugInfo.100 too, of which it is a superset.
SHADER_DEBUG = "extinst.nonsemantic.shader.debuginfo.100"

# The IR's own control nodes. They have no layout, so no module can hold them.
CONTROL_NODES = {name: 0x23F0 + i for i, name in enumerate("If Switch Loop Scope Exit".split())}

ENUMS = (
    "AddressingModel MemoryModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel "
    "FPRoundingMode FunctionParameterAttribute GroupOperation LinkageType Scope StorageClass"
).split()
MASKS = (
    "FPFastMathMode FunctionControl ImageOperands LoopControl MemoryAccess SelectionControl"
).split()

# Their names are listed too, for tables that must decide on each and build with any headers.
LISTED = (
    "BuiltIn Decoration FunctionControl FunctionParameterAttribute LinkageType MemoryAccess"
).split()

# Names that the code uses and that the oldest supported headers lack. They get no operand layout
# there, so a module that holds such an opcode comes back unchanged.
NEWER_NAMES = {
    "Op": {
        "OpUntypedVariableKHR": 4418,
        "OpFmaKHR": 4427,
        "OpExtInstWithForwardRefsKHR": 4433,
        "OpTypeCooperativeMatrixKHR": 4456,
        "OpCooperativeMatrixLoadKHR": 4457,
        "OpCooperativeMatrixStoreKHR": 4458,
        "OpCooperativeMatrixMulAddKHR": 4459,
        "OpCooperativeMatrixLengthKHR": 4460,
        "OpConstantCompositeReplicateEXT": 4461,
        "OpSpecConstantCompositeReplicateEXT": 4462,
        "OpCompositeConstructReplicateEXT": 4463,
        "OpConstantStringAMDX": 5103,
        "OpSpecConstantStringAMDX": 5104,
        "OpAbortKHR": 5121,
        "OpMemberDecorateIdEXT": 5127,
        "OpConstantDataKHR": 5147,
        "OpSpecConstantDataKHR": 5148,
        "OpTypeVectorIdEXT": 5288,
    },
    "Capability": {"FloatControls2": 6029},
    "Decoration": {"SaturatedToLargestFloat8NormalConversionEXT": 4216},
    "ExecutionMode": {"FPFastMathDefault": 6028},
    "FPFastMathMode": {"AllowContract": 0x10000, "AllowReassoc": 0x20000,
                       "AllowTransform": 0x40000},
}

QUANTIFIERS = {"": "kOne", "?": "kOptional", "*": "kAny"}
SPECIAL_KINDS = {
    "LiteralString": "kString",
    "LiteralContextDependentNumber": "kLiteralTail",
    "LiteralSpecConstantOpInteger": "kOpcode",
    "PairLiteralIntegerIdRef": "kLiteralIdPair",
    "PairIdRefLiteralInteger": "kIdLiteralPair",
    "PairIdRefIdRef": "kId",
}


def number(value: int | str) -> int:
    return int(value, 0) if isinstance(value, str) else value


class Tables:
    """Operand lists, shared where equal, and the enumerants that take parameters."""

    def __init__(self, core: Json) -> None:
        self.kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
        self.with_parameters = [
            name
            for name, kind in self.kinds.items()
            if any(e.get("parameters") for e in kind.get("enumerants", []))
        ]
        self.operands: list[str] = []
        self.lists: dict[tuple[str, ...], int] = {}

    def kind(self, operand: Json) -> str:
        name = operand["kind"]
        category = self.kinds[name]["category"] if name in self.kinds else "Literal"
        if name in SPECIAL_KINDS:
            return SPECIAL_KINDS[name]
        if name in self.with_parameters:
            return "kBitEnum" if category == "BitEnum" else "kValueEnum"
        return "kId" if category == "Id" else "kLiteral"

    def add(self, operands: list[Json]) -> str:
        """Stores a list, and gives its first index and length."""
        rows = []
        for operand in operands:
            name = operand["kind"]
            enum = self.with_parameters.index(name) if name in self.with_parameters else 0
            quantifier = QUANTIFIERS[operand.get("quantifier", "")]
            rows.append(f"{{{self.kind(operand)}, {quantifier}, {enum}}}")
        if tuple(rows) not in self.lists:
            self.lists[tuple(rows)] = len(self.operands)
            self.operands += rows
        return f"{self.lists[tuple(rows)]}, {len(rows)}"

    def instruction(self, name: str, operands: list[Json]) -> str:
        kinds = [operand["kind"] for operand in operands]
        rest = [o for o in operands if o["kind"] not in ("IdResultType", "IdResult")]
        classes = [self.kind(operand) for operand in rest]
        ids = next((i for i, kind in enumerate(classes) if kind != "kId"), len(classes))
        if ids == len(classes):
            leading = "OpInfo::kAllIds"
        elif set(classes[ids:]) <= {"kLiteral", "kLiteralTail"}:
            leading = str(ids)
        else:
            leading = "OpInfo::kMixed"
        least = sum("quantifier" not in operand for operand in rest)
        most = 0xFFFF
        if set(classes) <= {"kId", "kLiteral"} and all(o.get("quantifier") != "*" for o in rest):
            most = len(rest)
        flags = ", ".join(str(kind in kinds).lower() for kind in ("IdResultType", "IdResult"))
        return f'{{"{name}", {flags}, {leading}, {least}, {most}, {self.add(rest)}}}'

    def enumerants(self) -> list[str]:
        rows = {}
        for index, name in enumerate(self.with_parameters):
            for enumerant in self.kinds[name]["enumerants"]:
                value = number(enumerant["value"])
                parameters = self.add(enumerant.get("parameters", []))
                rows[index, value] = f"{{{index}, {value}U, {parameters}}}"
        return [rows[key] for key in sorted(rows)]


def enum(name: str, base: str, values: dict[str, int]) -> str:
    rows = "".join(f"  {key} = {value},\n" for key, value in values.items())
    return f"enum class {name} : {base} {{\n{rows}}};\n\n"


def mask(name: str, values: dict[str, int]) -> str:
    rows = "".join(f"  static constexpr uint32_t k{key} = {bit};\n" for key, bit in values.items())
    return f"struct {name} {{\n{rows}}};\n\n"


def array(declaration: str, rows: list[str]) -> str:
    return declaration + "[] = {\n" + "".join(f"    {row},\n" for row in rows) + "};\n\n"


def main(grammars: Path, output: Path) -> None:
    def load(name: str) -> Json:
        grammar: Json = json.loads((grammars / f"{name}.grammar.json").read_text("utf-8"))
        return grammar

    core = load("spirv.core")
    tables = Tables(core)
    opcodes: dict[str, int] = {}
    infos: dict[int, str] = {}
    for entry in core["instructions"]:
        opcodes |= dict.fromkeys([entry["opname"], *entry.get("aliases", [])], entry["opcode"])
        if entry["opcode"] < GLSL[1] and entry["opcode"] not in infos:
            infos[entry["opcode"]] = tables.instruction(entry["opname"], entry.get("operands", []))
    for prefix, first, name in (GLSL, OPENCL, CL_DEBUG, OLD_DEBUG):
        for entry in load(name)["instructions"]:
            camel = "".join(word[0].upper() + word[1:] for word in entry["opname"].split("_"))
            opcodes[prefix + camel] = first + entry["opcode"]
            operands = [{"kind": "IdResultType"}, {"kind": "IdResult"}, *entry.get("operands", [])]
            infos[first + entry["opcode"]] = tables.instruction(entry["opname"], operands)

    header = "// Generated from SPIRV-Headers.\n#pragma once\n\n#include <cstdint>\n"
    header += "#include <string_view>\n\n"
    header += "namespace spvfold {\n\n"
    header += enum("Op", "uint16_t", NEWER_NAMES["Op"] | opcodes | CONTROL_NODES)
    header += f"inline constexpr uint32_t kFirstGlslOp = {GLSL[1]};\n"
    header += f"inline constexpr uint32_t kFirstClOp = {OPENCL[1]};\n"
    header += f"inline constexpr uint32_t kFirstClDebugOp = {CL_DEBUG[1]};\n"
    header += f"inline constexpr uint32_t kFirstOldDebugOp = {OLD_DEBUG[1]};\n"
    header += f"inline constexpr uint32_t kOpCount = {OPCODE_COUNT};\n\n"
    debug = load(SHADER_DEBUG)["instructions"]
    header += enum("DebugOp", "uint32_t", {entry["opname"]: entry["opcode"] for entry in debug})
    header += "struct NamedEnumerant {\n  std::string_view name;\n  uint32_t value;\n};\n\n"
    for name in ENUMS + MASKS:
        values = {}
        for entry in tables.kinds[name]["enumerants"]:
            for label in [entry["enumerant"], *entry.get("aliases", [])]:
                values[name + label if label[0].isdigit() else label] = number(entry["value"])
        if name in LISTED:
            rows = [f'{{"{label}", {value}}}' for label, value in values.items()]
            header += array(f"inline constexpr NamedEnumerant k{name}Names", rows)
        values = NEWER_NAMES.get(name, {}) | values
        header += mask(name, values) if name in MASKS else enum(name, "uint32_t", values)
    header += "}  // namespace spvfold\n"

    slots = {opcode: slot for slot, opcode in enumerate(infos, 1)}
    source = array("constexpr Enumerant kEnumerants", tables.enumerants())
    source += array("constexpr Operand kOperands", tables.operands)
    source += array("extern const OpInfo kOpInfos", ["{}", *infos.values()])
    source += array(
        "extern const uint16_t kOpSlots", [str(slots.get(op, 0)) for op in range(OPCODE_COUNT)]
    )

    meta = json.loads((grammars / "spirv.json").read_text("utf-8"))["spv"]["meta"]
    encoding = "#pragma once\n" + "".join(
        f"namespace spvfold::grammar {{ inline constexpr unsigned k{name} = {meta[name]}; }}\n"
        for name in ("OpCodeMask", "WordCountShift")
    )

    output.mkdir(parents=True, exist_ok=True)
    (output / "enums.h").write_text(header, "utf-8")
    (output / "encoding.h").write_text(encoding, "utf-8")
    (output / "tables.inc").write_text(source, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
