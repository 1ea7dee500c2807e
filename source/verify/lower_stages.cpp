// What geometry, tessellation, task and mesh shaders add, and the record of calls that ray tracing
// shares with them. Each call is written to memory of its own, and so is compared like a buffer.
#include <algorithm>

#include "verify/lowerer.h"

namespace spvfold::verify {

Pointer Lowerer::StageVariable(const Instruction& in) {
  const InterfaceKey payload{InterfaceKey::Kind::kPayload};
  Pointer pointer;
  switch (StorageClass{in.operand(0)}) {
    case StorageClass::TaskPayloadWorkgroupEXT:
      if (entry_.model == ExecutionModel::MeshEXT) return AddResource(in);
      pointer = SharedVariable(in);
      AddPorts(in, pointer, program_.outputs, payload);
      return pointer;
    case StorageClass::RayPayloadKHR:
    case StorageClass::CallableDataKHR:
      return LocalVariable(in);
    case StorageClass::IncomingRayPayloadKHR:
    case StorageClass::IncomingCallableDataKHR:
      pointer = InputVariable(in, payload);
      pointer.space = Pointer::Space::kOutput;
      AddPorts(in, pointer, program_.outputs, payload);
      return pointer;
    case StorageClass::HitAttributeKHR:
      if (entry_.model == ExecutionModel::IntersectionKHR)
        return hit_attributes_.emplace_back(LocalVariable(in));
      return InputVariable(in, {InterfaceKey::Kind::kPayload, 1});
    default:
      return {};
  }
}

bool Lowerer::HasVertexArray(const Instruction& variable) const {
  const Type& type = types_[types_[variable.type].element];
  const StorageClass storage{variable.operand(0)};
  if (type.op != Op::OpTypeArray || module_.Find(variable.result, Decoration::Patch) ||
      module_.Find(type.element, Decoration::Patch, 0))
    return false;
  if (storage == StorageClass::Output)
    return entry_.model == ExecutionModel::TessellationControl ||
           entry_.model == ExecutionModel::MeshEXT;
  return storage == StorageClass::Input &&
         ((entry_.model >= ExecutionModel::TessellationControl &&
           entry_.model <= ExecutionModel::Geometry) ||
          module_.Find(variable.result, Decoration::PerVertexKHR));
}

void Lowerer::Keep(const Resource& resource, Slot offset, Scalar scalar, const Slots& value) {
  const Slots copy = out_.AllocateSlots(scalar.words());  // The machine wants halves side by side.
  if (out_.failed()) return;
  out_.Copy(copy, value);
  out_.Emit({.code = Code::kStore,
             .memory = Memory::kBuffer,
             .scalar = scalar,
             .a = offset,
             .b = FindResource(resource),
             .c = copy[0]});
  program_.stores_results = true;
}

// Gives the counter's value, and moves it on.
Slot Lowerer::Count(uint32_t counter) {
  const Slot slot = HiddenInput(counter, {});
  const Slot before = out_.EmitValue({.code = Code::kCopy, .a = slot});
  out_.Copy({slot}, {out_.Word(Op::OpIAdd, before, out_.Constant(kCallBytes))});
  return before;
}

Slot Lowerer::RecordCall(const Instruction& in, std::span<const Id> operands,
                         std::span<const Pointer> memory) {
  const Slot call = Count(kCallCounter);
  uint32_t position = 0;
  const auto keep = [&](Scalar scalar, const Slots& value) {
    Keep({.key = {InterfaceKey::Kind::kCall, position++}, .name = "calls"}, call, scalar, value);
  };
  const auto keep_all = [&](Id type, const Slots& words) {
    if (words.size() != types_[type].words) return out_.Fail("an operand of the wrong type");
    types_.ForEachScalar({type}, [&](const Place& place) {
      const Scalar scalar = types_[place.type].scalar;
      const auto first = words.begin() + place.offset / 4;
      keep(scalar, {first, first + scalar.words()});
    });
  };
  keep({}, {out_.Constant(static_cast<uint32_t>(in.op))});
  for (const Id id : operands) keep_all(Get(id).type, Words(id));
  for (const Pointer& pointer : memory) keep_all(pointer.place.type, Load(pointer));
  return call;
}

void Lowerer::EmitVertex() {
  const Slot vertex = Count(kVertexCounter);
  for (const Port& port : program_.outputs) {
    const Resource record{.key = port.key,
                          .name = port.variable,
                          .prefix = port.path,
                          .emitted = true,
                          .passed_on = port.passed_on};
    Keep(record, vertex, port.scalar,
         port.scalar.words() == 1 ? Slots{port.slot} : Slots{port.slot, port.slot + 1});
    out_.Emit({.code = Code::kClear, .dst = port.slot, .index = port.scalar.words()});
  }
}

// An input grows a little, and smoothly, away from the pixel's centre.
Slots Lowerer::Interpolate(const Instruction& in) {
  const Numbers value{Shape(in.type), Load(Get(in.operand(0)).pointer)};
  Numbers place = out_.Float(kFloatShape, 1);
  Numbers weights = out_.Float(kFloatShape, in.op == Op::GlslInterpolateAtOffset ? 1 : 1.03125);
  if (in.op != Op::GlslInterpolateAtCentroid) place.Append(AsFloats(GetNumbers(in.operand(1))));
  for (int i = 1; i < place.lanes(); ++i) weights.Append(out_.Float(kFloatShape, 0.0625 * i));
  Numbers factor = out_.SumOfProducts(place, weights);
  if (value.shape.width != 32) factor = out_.Convert(Op::OpFConvert, factor, value.shape.scalar());
  return out_.Map(Op::OpFMul, {value, factor}).slots;
}

void Lowerer::ChangeBuiltIn(BuiltIn built_in, Slot value) {
  const InterfaceKey key{InterfaceKey::Kind::kBuiltIn, static_cast<uint32_t>(built_in)};
  for (const Port& port : program_.inputs) {
    if (port.key == key) out_.Copy({port.slot}, {value});
  }
}

bool Lowerer::LowerStage(const Instruction& in) {
  switch (in.op) {
    case Op::OpEmitVertex:
    case Op::OpEmitStreamVertex:
      EmitVertex();
      [[fallthrough]];
    case Op::OpEndPrimitive:
    case Op::OpEndStreamPrimitive:
    case Op::OpSetMeshOutputsEXT:
      RecordCall(in, in.operands);
      return true;
    case Op::GlslInterpolateAtCentroid:
    case Op::GlslInterpolateAtSample:
    case Op::GlslInterpolateAtOffset:
      Define(in, Interpolate(in));
      return true;
    default:
      return false;
  }
}

}  // namespace spvfold::verify
