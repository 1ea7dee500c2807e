// Execution modes, constants and global variables.
#include <algorithm>

#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

constexpr uint64_t kMaxWorkgroupSize = 1024;
constexpr uint32_t kMaxSharedWords = 1 << 18;
constexpr uint32_t kMaxPortWords = 1 << 15;

std::string DescribeKey(const InterfaceKey& key) {
  switch (key.kind) {
    case InterfaceKey::Kind::kBuiltIn:
      return "built-in " + std::to_string(key.major);
    case InterfaceKey::Kind::kBinding:
      return "set " + std::to_string(key.major) + " binding " + std::to_string(key.minor);
    case InterfaceKey::Kind::kPushConstant:
      return "push constants";
    case InterfaceKey::Kind::kPayload:
      return key.major == 0 ? "payload" : "hit attributes";
    case InterfaceKey::Kind::kShaderRecord:
      return "shader record";
    default:
      return "location " + std::to_string(key.major);
  }
}

// Applies the decorations of a variable or of a block's member to its first port.
void Position(const Module& module, Id id, uint32_t member, Port& port) {
  if (port.key.kind == InterfaceKey::Kind::kPayload) return;
  if (const auto built_in = module.Find(id, Decoration::BuiltIn, member)) {
    port.key = {InterfaceKey::Kind::kBuiltIn, *built_in, 0, port.key.vertex};
  } else if (const auto location = module.Find(id, Decoration::Location, member)) {
    // The second source of a dual-source blend shares its location with the first.
    const uint32_t index = module.Find(id, Decoration::Index, member).value_or(0);
    port.key = {InterfaceKey::Kind::kLocation, *location + (index << 16),
                module.Find(id, Decoration::Component, member).value_or(0), port.key.vertex};
  }
  const auto has = [&](Decoration decoration) {
    return module.Find(id, decoration, member).has_value();
  };
  port.flat |= has(Decoration::Flat) || has(Decoration::Patch) || has(Decoration::PerPrimitiveEXT);
  port.passed_on &= !has(Decoration::Offset) && port.key.kind == InterfaceKey::Kind::kLocation;
  if (has(Decoration::NoPerspective)) port.way = 1;
  if (has(Decoration::Centroid) || has(Decoration::Sample)) port.way = 2;
}

}  // namespace

InterfaceKey ResourceKey(const Module& module, const Instruction& variable) {
  if (StorageClass{variable.operand(0)} == StorageClass::PushConstant) {
    return {InterfaceKey::Kind::kPushConstant};
  }
  if (StorageClass{variable.operand(0)} == StorageClass::ShaderRecordBufferKHR)
    return {InterfaceKey::Kind::kShaderRecord};
  if (StorageClass{variable.operand(0)} == StorageClass::TaskPayloadWorkgroupEXT)
    return {InterfaceKey::Kind::kPayload};
  if (const auto location = module.Find(variable.result, Decoration::Location)) {
    return {InterfaceKey::Kind::kUniform, *location};
  }
  return {InterfaceKey::Kind::kBinding,
          module.Find(variable.result, Decoration::DescriptorSet).value_or(0),
          module.Find(variable.result, Decoration::Binding).value_or(0)};
}

Place ResourcePlace(const Types& types, const Instruction& variable) {
  return WholePlace(types[variable.type].element, StorageClass{variable.operand(0)});
}

void Lowerer::ReadFloatModes() {
  eval::Context& context = out_.context();
  bool assume_finite = !options_.exact;
  for (const Instruction& in : module_.execution_modes()) {
    if (in.operand(0) != entry_.function) continue;
    eval::FloatMode& mode = context.modes[eval::WidthIndex(static_cast<int>(in.operand(2)))];
    const ExecutionMode kind{in.operand(1)};
    if (kind == ExecutionMode::RoundingModeRTZ) mode.rounding = eval::Rounding::kTowardZero;
    if (kind == ExecutionMode::DenormFlushToZero) mode.flush_denormals = true;
    if (kind == ExecutionMode::SignedZeroInfNanPreserve) assume_finite = false;
    if (kind == ExecutionMode::FPFastMathDefault) {
      constexpr uint64_t kNotNaNOrInf = FPFastMathMode::kNotNaN | FPFastMathMode::kNotInf;
      const auto flags = std::ranges::find(module_.globals(), in.operand(3), &Instruction::result);
      assume_finite &=
          flags != module_.globals().end() && (flags->operand(0) & kNotNaNOrInf) == kNotNaNOrInf;
    }
  }
  context.assume_not_nan = assume_finite;
  context.assume_not_inf = assume_finite;
  program_.assumes_finite = assume_finite;
}

void Lowerer::ReadWorkgroupSize() {
  std::array<uint64_t, 3> size = {1, 1, 1};
  const ExecutionModel model = entry_.model;
  // Enough vertices for the next stage to tell them apart.
  if (options_.feeds &&
      (model == ExecutionModel::Vertex || model == ExecutionModel::TessellationEvaluation))
    size[0] = 4;
  if (model == ExecutionModel::TessellationControl) size[0] = 3;
  for (const Instruction& in : module_.execution_modes()) {
    if (in.operand(0) != entry_.function) continue;
    const ExecutionMode kind{in.operand(1)};
    if (kind == ExecutionMode::Invocations ||
        (kind == ExecutionMode::OutputVertices && model == ExecutionModel::TessellationControl))
      size[0] = in.operand(2);
    for (int i = 0; i < 3; ++i) {
      if (kind == ExecutionMode::LocalSize) size[i] = in.operand(2 + i);
      if (kind == ExecutionMode::LocalSizeId) size[i] = KnownInteger(in.operand(2 + i)).value_or(0);
    }
  }
  const bool has_workgroups = model == ExecutionModel::GLCompute ||
                              model == ExecutionModel::TaskEXT || model == ExecutionModel::MeshEXT;
  for (const Instruction& in : module_.globals()) {
    const auto built_in = module_.Find(in.result, Decoration::BuiltIn);
    if (!has_workgroups || in.op == Op::OpVariable || !built_in ||
        BuiltIn{*built_in} != BuiltIn::WorkgroupSize)
      continue;
    const Numbers constant = GetNumbers(in.result);
    for (int i = 0; i < 3; ++i) size[i] = out_.Known(constant[i].slots[0]).value_or(0);
  }
  const uint64_t total = size[0] * size[1] * size[2];
  if (total == 0 || std::max(total, std::ranges::max(size)) > kMaxWorkgroupSize) {
    return out_.Fail("a workgroup that is empty or larger than 1,024");
  }
  std::ranges::copy(size, program_.workgroup_size.begin());
}

void Lowerer::LowerGlobal(const Instruction& in) {
  switch (in.op) {
    case Op::OpConstant:
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpSpecConstant:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
      return Define(in, ScalarConstant(in));
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      return Define(in, Construct(in));
    case Op::OpConstantCompositeReplicateEXT:
    case Op::OpSpecConstantCompositeReplicateEXT:
      return Define(in, Replicate(in));
    case Op::OpConstantNull:
      return Define(in, Filled(in.type, out_.Constant(0)));
    case Op::OpUndef:
      return Define(in, Filled(in.type, kUndefinedSlot));
    case Op::OpSpecConstantOp:
      return SpecConstantOp(in);
    case Op::OpVariable:
      return GlobalVariable(in);
    default:
      return DeclareType(in);
  }
}

void Lowerer::DeclareType(const Instruction& in) {
  uint64_t length = 0;
  if (in.op == Op::OpTypeArray) length = KnownInteger(in.operand(1)).value_or(0);
  if (in.op == Op::OpTypeCooperativeMatrixKHR) {
    length = KnownInteger(in.operand(2)).value_or(0);
    length *= Columns(in);
  }
  const Status status = program_.types.Declare(in, length);
  if (!status.ok()) out_.Fail(status.message());
}

Slots Lowerer::ScalarConstant(const Instruction& in) {
  uint64_t bits = uint64_t{in.operand(1)} << 32 | in.operand(0);
  if (in.op == Op::OpConstantTrue || in.op == Op::OpSpecConstantTrue) bits = 1;
  const eval::Shape shape = Shape(in.type);
  if (const auto id = module_.Find(in.result, Decoration::SpecId)) {
    const auto it = options_.specialization.find(*id);
    if (it != options_.specialization.end()) bits = it->second;
  } else if (const auto it = options_.unnumbered.find(in.result); it != options_.unnumbered.end()) {
    bits = it->second;
  }
  return out_.Constant(shape, shape.kind == eval::Kind::kBool ? bits != 0 : bits).slots;
}

Slots Lowerer::Filled(Id type, Slot slot) {
  return out_.Spend(types_[type].words) ? Slots(types_[type].words, slot) : Slots();
}

void Lowerer::SpecConstantOp(const Instruction& in) {
  const Instruction inner{grammar::CoreOp(in.operand(0)), in.type, in.result, in.operands_from(1)};
  if (!grammar::Info(inner.op).known()) return out_.Fail("an unknown OpSpecConstantOp");
  out_.set_evaluating(true);
  LowerInstruction(inner);
  out_.set_evaluating(false);
}

void Lowerer::GlobalVariable(const Instruction& in) {
  const Id type = types_[in.type].element;
  const bool listed = listed_.contains(in.result);
  Pointer pointer;
  switch (StorageClass{in.operand(0)}) {
    case StorageClass::Input:
      if (listed) pointer = InputVariable(in);
      break;
    case StorageClass::Output:
      if (!listed) break;
      if (entry_.model == ExecutionModel::TessellationControl ||
          entry_.model == ExecutionModel::MeshEXT) {
        pointer = SharedVariable(in);
        program_.stores_results = true;
      } else {
        pointer = LocalVariable(in);
        pointer.space = Pointer::Space::kOutput;
      }
      AddPorts(in, pointer, program_.outputs);
      break;
    case StorageClass::Private:
      pointer = LocalVariable(in);
      break;
    case StorageClass::Workgroup:
      if (module_.Find(type, Decoration::Block)) break;  // Such blocks overlay each other.
      pointer = SharedVariable(in);
      break;
    case StorageClass::Uniform:
    case StorageClass::UniformConstant:
    case StorageClass::PushConstant:
    case StorageClass::ShaderRecordBufferKHR:
    case StorageClass::StorageBuffer:
      pointer = AddResource(in);
      break;
    default:
      // Before SPIR-V 1.4 an entry point lists only its inputs and outputs.
      if (listed || used_.contains(in.result)) pointer = StageVariable(in);
  }
  pointer.variable_words = types_[type].words;
  values_[in.result] = {in.type, {}, pointer};
}

Pointer Lowerer::SharedVariable(const Instruction& in) {
  const Id type = types_[in.type].element;
  const Pointer pointer = {Pointer::Space::kShared, program_.shared_words, {type}};
  program_.shared_words += types_[type].words;
  if (program_.shared_words > kMaxSharedWords) out_.Fail("more than 1 MB of workgroup memory");
  if (in.operands.size() > 1) Store(pointer, Get(in.operand(1)).slots);
  return pointer;
}

Pointer Lowerer::InputVariable(const Instruction& in, InterfaceKey key) {
  const Id type = types_[in.type].element;
  Pointer pointer = {Pointer::Space::kInput, out_.Allocate(types_[type].words), {type}};
  AddPorts(in, pointer, program_.inputs, key);

  // These change as the shader runs, so a load must take a copy.
  const BuiltIn built_in{module_.Find(in.result, Decoration::BuiltIn).value_or(0)};
  if (built_in == BuiltIn::HelperInvocation || built_in == BuiltIn::RayTmaxKHR)
    pointer.space = Pointer::Space::kLocal;
  if (built_in == BuiltIn::HelperInvocation)
    volatile_helper_ = module_.Find(in.result, Decoration::Volatile).has_value();
  return pointer;
}

Pointer Lowerer::AddResource(const Instruction& variable) {
  Resource resource{.key = ResourceKey(module_, variable),
                    .place = ResourcePlace(types_, variable),
                    .variable = used_.contains(variable.result) ? variable.result : 0};
  Id block = resource.place.type;
  while (types_[block].is_array()) block = types_[block].element;
  resource.parameters = StorageClass{variable.operand(0)} != StorageClass::StorageBuffer &&
                        !module_.Find(block, Decoration::BufferBlock) &&
                        types_[block].op != Op::OpTypeImage;
  if (const Type& whole = types_[resource.place.type]; !whole.members.empty()) {
    const Place last = types_.Child(resource.place, whole.count - 1);
    if (types_[last.type].op == Op::OpTypeRuntimeArray)
      resource.end = last.offset + uint64_t{kArrayLength} * types_.Stride(last);
  }
  resource.prefix = module_.Name(variable.result);
  resource.name = resource.prefix.empty() ? module_.Name(block) : resource.prefix;
  if (resource.name.empty()) resource.prefix = resource.name = DescribeKey(resource.key);
  return {Pointer::Space::kBuffer, AddResource(resource), resource.place};
}

uint32_t Lowerer::AddResource(const Resource& resource) {
  const auto index = static_cast<uint32_t>(program_.resources.size());
  program_.resources.push_back(resource);
  program_.resource_by_key.emplace(resource.key, index);
  return index;
}

// Adds it unless one has that key.
uint32_t Lowerer::FindResource(const Resource& resource) {
  const auto it = program_.resource_by_key.find(resource.key);
  return it != program_.resource_by_key.end() ? it->second : AddResource(resource);
}

void Lowerer::AddPorts(const Instruction& variable, const Pointer& pointer,
                       std::vector<Port>& ports, InterfaceKey key) {
  if (types_[pointer.place.type].words > kMaxPortWords) return out_.Fail("so large an interface");
  Port next{.key = key,
            .slot = pointer.variable,
            .shared = pointer.space == Pointer::Space::kShared,
            .passed_on = options_.feeds};
  Position(module_, variable.result, Module::kNoMember, next);
  const size_t first = ports.size();
  if (HasVertexArray(variable)) {
    next.flat = true;
    for (uint32_t i = 0; i < types_[pointer.place.type].count; ++i) {
      Port own = next;
      own.key.vertex = i + 1;
      AddPorts(types_.Child(pointer.place, i), own, ports);
      next.slot = own.slot;
    }
  } else {
    AddPorts(pointer.place, next, ports);
  }

  const std::string name = module_.Name(variable.result);
  for (Port& port : std::span(ports).subspan(first)) {
    port.path = name + types_.PathTo(pointer.place, (port.slot - pointer.variable) * 4);
    if (port.path.starts_with('.')) port.path.erase(0, 1);
    if (port.path.empty() || port.path[0] == '[') port.path.insert(0, DescribeKey(port.key));
    // An array of blocks is told by its members.
    const size_t member = port.key.vertex != 0 ? port.path.find('.') : std::string::npos;
    port.variable = port.path.substr(0, port.path.find('['));
    if (member != std::string::npos)
      port.variable += "[]" + port.path.substr(member, port.path.find('[', member) - member);
  }
}

// Each scalar or vector starts a new location; a built-in's scalars are simply counted.
void Lowerer::AddPorts(const Place& place, Port& next, std::vector<Port>& ports) {
  const Type& type = types_[place.type];
  if (type.words == 0 || !out_.Spend(type.words)) return;
  if (!type.is_leaf() && type.op != Op::OpTypeVector) {
    for (uint32_t i = 0; i < type.count; ++i) {
      Port part = next;
      if (type.op == Op::OpTypeStruct) Position(module_, place.type, i, part);
      AddPorts(types_.Child(place, i), part, ports);
      next.key = part.key;
      next.slot = part.slot;
      if (type.op == Op::OpTypeStruct && next.key.kind == InterfaceKey::Kind::kLocation)
        next.key.minor = 0;
    }
    return;
  }
  next.scalar = type.scalar;
  const uint32_t first_component = next.key.minor;
  for (uint32_t word = 0; word < type.words; word += type.scalar.words()) {
    ports.push_back(next);
    next.slot += type.scalar.words();
    next.key.minor += type.scalar.words();
  }
  if (next.key.kind == InterfaceKey::Kind::kLocation) {
    next.key.major += (next.key.minor + 3) / 4;
    next.key.minor = first_component;
  }
}

Slot Lowerer::HiddenInput(uint32_t built_in, Scalar scalar) {
  const InterfaceKey key{InterfaceKey::Kind::kBuiltIn, built_in};
  const auto it = std::ranges::find(program_.inputs, key, &Port::key);
  if (it != program_.inputs.end()) return it->slot;
  program_.inputs.push_back({key, scalar, out_.Allocate()});
  return program_.inputs.back().slot;
}

}  // namespace spvfold::verify
