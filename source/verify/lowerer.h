// The state behind Lower(). Each lower_*.cpp holds the instructions of one kind.
#pragma once

#include <unordered_map>

#include "verify/emitter.h"
#include "verify/lower.h"

namespace spvfold::verify {

struct Pointer {
  enum class Space : uint8_t {
    kNone,
    kInput,
    kLocal,
    kOutput,
    kShared,
    kBuffer,
    kChosen,  // A variable pointer.
    kAddress,
  };

  Space space = Space::kNone;
  uint32_t variable = 0;  // As a step's `b`.
  Place place;
  std::optional<Slot> offset;   // Bytes to add to the place's.
  uint32_t variable_words = 0;  // In registers or in shared memory.
};

// A pointer has no slots until something needs its words. An image, a sampler or an acceleration
// structure is the words of the pointer that it was loaded through.
struct Value {
  Id type = 0;
  Slots slots;
  Pointer pointer;
};

class Lowerer {
 public:
  Lowerer(const Module& module, const EntryPoint& entry, const LowerOptions& options,
          Program& program);

  Status Run();

 private:
  struct Call;

  // lower.cpp: values and plain arithmetic.
  const Value& Get(Id id);
  Slots Words(Id id);
  Numbers GetNumbers(Id id);
  Slot GetWord(Id id);
  std::optional<uint64_t> KnownInteger(Id id);
  eval::Shape Shape(Id type);
  void Define(const Instruction& in, Slots slots);
  void LowerInstruction(const Instruction& in);
  void ReadDecorations(Id id);
  void LowerCopy(const Instruction& in);
  Slots Arithmetic(const Instruction& in);
  Slots Concatenate(std::span<const Id> ids);
  Slots Construct(const Instruction& in);
  Slots MixedDot(const Instruction& in);
  Slots Replicate(const Instruction& in);
  uint32_t FirstWord(Id type, std::span<const uint32_t> indices);
  Slots Extract(const Instruction& in);
  Slots Insert(const Instruction& in);
  Slots Shuffle(const Instruction& in);
  Slots ExtractDynamic(const Instruction& in);
  Slots InsertDynamic(const Instruction& in);
  Slots Select(const Instruction& in);

  // lower_globals.cpp
  void ReadFloatModes();
  void ReadWorkgroupSize();
  void LowerGlobal(const Instruction& in);
  void DeclareType(const Instruction& in);
  Slots ScalarConstant(const Instruction& in);
  Slots Filled(Id type, Slot slot);
  void SpecConstantOp(const Instruction& in);
  void GlobalVariable(const Instruction& in);
  Pointer SharedVariable(const Instruction& in);
  Pointer InputVariable(const Instruction& in, InterfaceKey key = {});
  Pointer AddResource(const Instruction& variable);
  uint32_t AddResource(const Resource& resource);
  uint32_t FindResource(const Resource& resource);
  void AddPorts(const Instruction& variable, const Pointer& pointer, std::vector<Port>& ports,
                InterfaceKey key = {});
  void AddPorts(const Place& place, Port& next, std::vector<Port>& ports);
  Slot HiddenInput(uint32_t built_in, Scalar scalar);

  // lower_flow.cpp
  uint32_t NewBlock();
  void StartBlock(uint32_t block);
  void NumberBlocks();
  void LowerBody(Id id, Call& call);
  void LowerBlock(const SourceBlock& block, Call& call);
  void LowerCall(const Instruction& in);
  void LowerTerminator(const Instruction& in, Id label, Call& call);
  void LowerSwitch(const Instruction& in, Call& call);
  void FeedPhis(Id from, Id to, Call& call);
  void LowerBarrier(const Instruction& in);

  // lower_pointer.cpp
  bool LowerPointer(const Instruction& in);
  Slots PointerWords(const Pointer& pointer);
  Pointer PointerFromWords(const Place& place, bool address, const Slots& words);
  Pointer PointerFromWords(Id type, const Slots& words);
  Slot CheckedIndex(Id id, uint32_t count);
  void AddOffset(Pointer& pointer, Slot index, uint32_t stride);
  Pointer AccessChain(Pointer pointer, std::span<const Id> indices);
  uint32_t ElementStride(const Value& pointer);
  Pointer StepPointer(Id base, Id element);
  Slots ResizeInteger(Op op, const Numbers& value, Id type);
  Slots PointerDifference(const Instruction& in);

  // lower_memory.cpp
  Pointer LocalVariable(const Instruction& in);
  Step Access(const Pointer& pointer, const Place& scalar, bool store);
  Slots Load(const Pointer& pointer);
  void Store(const Pointer& pointer, const Slots& value);
  void LowerAtomic(const Instruction& in);
  Numbers AtomicUpdate(const Instruction& in, const Numbers& old);

  // lower_image.cpp
  bool LowerImage(const Instruction& in);
  const Type& ImageType(const Value& image) const;
  Numbers AsFloats(const Numbers& numbers);
  Numbers TextureArguments(const Instruction& in, size_t mask_index, bool projective);
  Numbers Fingerprint(const Slots& words);
  Numbers Wave(const Numbers& fingerprint, const Numbers& arguments, uint32_t channel);
  Slots Sample(const Instruction& in, bool extra_operand, bool projective);
  Slots Sparse(const Instruction& in, Op plain);
  Slots QuerySize(const Instruction& in);
  Pointer TexelPointer(const Slots& image, Id coordinate, Id scalar_type);
  void AccessTexel(const Instruction& in);

  // lower_cooperative.cpp
  bool LowerCooperative(const Instruction& in);
  uint32_t Columns(const Instruction& type);
  Slots ElementByElement(const Instruction& in);
  Slots MultiplyAdd(const Instruction& in);
  void AccessMatrix(const Instruction& in);

  // lower_stages.cpp
  Pointer StageVariable(const Instruction& in);
  bool HasVertexArray(const Instruction& variable) const;
  bool LowerStage(const Instruction& in);
  void Keep(const Resource& resource, Slot offset, Scalar scalar, const Slots& value);
  Slot Count(uint32_t counter);
  Slot RecordCall(const Instruction& in, std::span<const Id> operands,
                  std::span<const Pointer> memory = {});
  void EmitVertex();
  Slots Interpolate(const Instruction& in);
  void ChangeBuiltIn(BuiltIn built_in, Slot value);

  // lower_rays.cpp
  bool LowerRays(const Instruction& in);
  Slots Reply(Id type, uint32_t question, Slot call);
  void LowerRayQuery(const Instruction& in);

  // lower_group.cpp
  bool LowerGroup(const Instruction& in);
  Slot SubgroupLane();
  Slot Ballot(Slot predicate);
  Slot FirstActiveLane();
  Slots FromLane(const Slots& value, Slot lane);
  Slot LanesInScope(const Instruction& in);
  Slots Derivative(Id operand, uint32_t axis, bool fine);
  Slots Fwidth(const Instruction& in, bool fine);
  Slots AllEqual(const Instruction& in);
  Slots Reduce(const Instruction& in, Op op);
  std::optional<Slots> Vote(const Instruction& in);
  std::optional<Slot> SourceLane(const Instruction& in);

  const Module& module_;
  const EntryPoint& entry_;
  const LowerOptions& options_;
  Program& program_;
  const Types& types_;
  Emitter out_;
  std::unordered_map<Id, Value> values_;
  std::unordered_set<Id> used_;  // See Module::UsedBy.
  const std::unordered_set<Id> listed_{entry_.interface.begin(), entry_.interface.end()};
  const Value missing_;
  std::vector<Pointer> hit_attributes_;  // Of an intersection shader.
  bool volatile_helper_ = false;
  std::vector<Id> call_stack_;
  std::vector<uint32_t> block_numbers_;  // By the order of creation, the place in the program.
};

}  // namespace spvfold::verify
