// Images. Each channel of a texture is a sine wave over a linear form of everything that selects a
// texel: image, sampler, coordinate, level, offset, gradients, reference. A storage image is
// memory.
#include "grammar/families.h"
#include "verify/lowerer.h"
#include "verify/random.h"

namespace spvfold::verify {
namespace {

constexpr uint32_t kImageSize = 256;
constexpr uint32_t kImageLevels = 9;
constexpr uint32_t kImageSamples = 4;

// Where each kind of argument stands in the linear form.
constexpr int kCoordinates = 0;
constexpr int kLevel = 4;
constexpr int kReference = 5;
constexpr int kOffset = 6;
constexpr int kGradients = 9;
constexpr int kOther = 15;
constexpr int kArguments = 16;

using Mask = ImageOperands;

}  // namespace

const Type& Lowerer::ImageType(const Value& image) const {
  const Type& type = types_[image.type];
  return type.op == Op::OpTypeSampledImage ? types_[type.element] : type;
}

Numbers Lowerer::AsFloats(const Numbers& numbers) {
  if (numbers.shape.scalar() == kFloatShape) return numbers;
  const bool is_float = numbers.shape.kind == eval::Kind::kFloat;
  return out_.Convert(is_float ? Op::OpFConvert : Op::OpConvertSToF, numbers, kFloatShape);
}

Numbers Lowerer::TextureArguments(const Instruction& in, size_t mask_index, bool projective) {
  Numbers all{{eval::Kind::kFloat, 32, kArguments}, Slots(kArguments, out_.Constant(0))};
  const auto put = [&](int first, int room, const Numbers& numbers) {
    for (int i = 0; i < std::min(room, numbers.lanes()); ++i) {
      all.slots[first + i] = numbers[i].slots[0];
    }
  };
  const auto floats = [&](size_t index) { return AsFloats(GetNumbers(in.operand(index))); };

  // A coordinate may be longer than the image needs, and the rest need not be defined.
  const Instruction image{.operands = ImageType(Get(in.operand(0))).operands};
  const Dim dim{image.operand(1)};
  const int axes = dim == Dim::Dim1D || dim == Dim::Buffer ? 1
                   : dim == Dim::Dim3D || dim == Dim::Cube ? 3
                                                           : 2;
  Numbers coordinate = floats(1);
  if (projective) coordinate = out_.Map(Op::OpFDiv, {coordinate, coordinate[axes]});
  if (GetNumbers(in.operand(1)).shape.kind == eval::Kind::kFloat) {
    const Slot scale = HiddenInput(kTextureScale, {eval::Kind::kFloat});
    coordinate = out_.Map(Op::OpFMul, {coordinate, {kFloatShape, {scale}}});
  }
  const bool layered = image.operand(3) != 0 && in.op != Op::OpImageQueryLod;
  put(kCoordinates, axes + layered, coordinate);
  if (mask_index == 3) put(kReference, 1, floats(2));

  const uint32_t mask = in.operand(mask_index);
  if (mask & (Mask::kConstOffsets | Mask::kOffsets)) out_.Fail("a gather with four offsets");
  size_t next = mask_index + 1;
  if (mask & (Mask::kBias | Mask::kLod)) {
    // Level 0 is not what the derivatives would choose, and a level is not a bias.
    const bool absolute =
        (mask & Mask::kLod) && in.op != Op::OpImageFetch && in.op != Op::OpImageRead;
    const Numbers level = floats(next++);
    put(kLevel, 1,
        absolute ? out_.Map(Op::OpFAdd, {level, out_.Float(kFloatShape, 1.375)}) : level);
  }
  if (mask & Mask::kGrad) put(kGradients, 3, floats(next++));
  if (mask & Mask::kGrad) put(kGradients + 3, 3, floats(next++));
  if (mask & (Mask::kConstOffset | Mask::kOffset)) put(kOffset, 3, floats(next++));
  if (mask & (Mask::kSample | Mask::kMinLod)) put(kOther, 1, floats(next));
  return all;
}

// Two floats between 0 and 65,536 that tell these words from any others.
Numbers Lowerer::Fingerprint(const Slots& words) {
  Slot hash = out_.Constant(0);
  for (Slot word : words) hash = out_.Hash(hash, word);
  Numbers halves{kWordShape, {out_.Word(Op::OpBitwiseAnd, hash, out_.Constant(0xFFFF))}};
  halves.Append({kWordShape, {out_.Word(Op::OpShiftRightLogical, hash, out_.Constant(16))}});
  return AsFloats(halves);
}

// Between 0 and 1, and smooth in the arguments.
Numbers Lowerer::Wave(const Numbers& fingerprint, const Numbers& arguments, uint32_t channel) {
  const uint64_t wave = Mix(0, channel);
  Numbers values{kFloatShape, {HiddenInput(kTexturePhase, {eval::Kind::kFloat})}};
  Numbers weights = out_.Float(kFloatShape, 1 + Fraction(Mix(wave, kArguments)));
  const auto add = [&](const Numbers& value, double weight) {
    values.Append(value);
    weights.Append(out_.Float(kFloatShape, weight));
  };
  for (int i = 0; i < arguments.lanes(); ++i) {
    if (out_.Known(arguments.slots[i]) == 0u) continue;
    add(arguments[i], (i < kLevel ? 3 : 0.5) * (1 + Fraction(Mix(wave, i))));
  }
  for (int i : {0, 1}) add(fingerprint[i], 1e-4 * (1 + Fraction(Mix(wave, kArguments + 1 + i))));
  const Numbers half = out_.Float(kFloatShape, 0.5);
  const Numbers sine = out_.Map(Op::GlslSin, {out_.SumOfProducts(values, weights)});
  return out_.Map(Op::OpFAdd, {out_.Map(Op::OpFMul, {sine, half}), half});
}

// The extra operand is a depth reference or a gathered component.
Slots Lowerer::Sample(const Instruction& in, bool extra_operand, bool projective) {
  const Numbers arguments = TextureArguments(in, extra_operand ? 3 : 2, projective);
  const eval::Shape shape = Shape(in.type);
  const Numbers fingerprint = Fingerprint(Words(in.operand(0)));
  Numbers texel;
  for (int channel = 0; channel < shape.lanes(); ++channel) {
    // Sampling, fetching, gathering and querying each see a picture of their own.
    const bool fetches = in.op == Op::OpImageFetch || in.op == Op::OpImageRead;
    const bool gathers = in.op == Op::OpImageGather || in.op == Op::OpImageDrefGather;
    const uint32_t picture = fetches ? 1 : gathers ? 2 : in.op == Op::OpImageQueryLod ? 3 : 0;
    texel.Append(Wave(fingerprint, arguments, picture * 4 + channel));
  }
  if (shape.kind == eval::Kind::kInt) {
    const Numbers scaled = out_.Map(Op::OpFMul, {texel, out_.Float(kFloatShape, 100)});
    return out_.Convert(Op::OpConvertFToS, scaled, shape).slots;
  }
  if (in.op != Op::OpImageQueryLod) texel = out_.Through(Code::kTexel, texel);
  return shape.width == 32 ? texel.slots : out_.Convert(Op::OpFConvert, texel, shape).slots;
}

// A texel is resident unless its first channel is small.
Slots Lowerer::Sparse(const Instruction& in, Op plain) {
  if (types_[in.type].members.size() != 2) return {};
  LowerImage({plain, types_[in.type].members[1], in.result, in.operands});
  const Numbers texel = GetNumbers(in.result);
  const Numbers missing =
      out_.Test(Op::OpFOrdLessThan, AsFloats(texel[0]), out_.Float(kFloatShape, 0.25));
  Slots slots = texel.slots;
  slots.insert(slots.begin(), out_.Select(missing.slots[0], out_.Constant(1), out_.Constant(0)));
  return slots;
}

Slots Lowerer::QuerySize(const Instruction& in) {
  const Slot binding = Numbers{{eval::Kind::kInt, 32, 2}, Words(in.operand(0))}[1].slots[0];
  Slots sizes;
  for (int axis = 0; axis < Shape(in.type).lanes(); ++axis) {
    const Slot random = out_.Hash(binding, out_.Constant(axis));
    const Slot extra = out_.Word(Op::OpBitwiseAnd, random, out_.Constant(60));
    sizes.push_back(out_.Word(Op::OpIAdd, extra, out_.Constant(kImageSize >> axis)));
    if (in.op != Op::OpImageQuerySizeLod) continue;
    sizes.back() = out_.Word(Op::OpShiftRightLogical, sizes.back(), GetWord(in.operand(1)));
    sizes.back() = out_.Word(Op::GlslUMax, sizes.back(), out_.Constant(1));
  }
  return sizes;
}

// The first channel of a texel. Texels are 16 bytes, in rows and slices of 1,024.
Pointer Lowerer::TexelPointer(const Slots& image, Id coordinate, Id scalar_type) {
  Pointer pointer =
      PointerFromWords({.type = scalar_type, .descriptors = true}, /*address=*/false, image);
  const Numbers position = GetNumbers(coordinate);
  for (int axis = 0; axis < std::min(position.lanes(), 3); ++axis) {
    AddOffset(pointer, position[axis].slots[0], 16u << (10 * axis));
  }
  return pointer;
}

void Lowerer::AccessTexel(const Instruction& in) {
  const Value& image = Get(in.operand(0));
  const Instruction type{.operands = ImageType(image).operands};
  const bool writes = in.op == Op::OpImageWrite;
  if (in.operand(writes ? 3 : 2) & (Mask::kLod | Mask::kSample))
    out_.Fail("a multisampled storage image");
  Pointer channel = TexelPointer(image.slots, in.operand(1), type.operand(0));
  const Numbers written = writes ? GetNumbers(in.operand(2)) : Numbers{Shape(in.type)};
  Numbers read;
  for (int i = 0; i < written.lanes(); ++i, channel.place.offset += 4) {
    if (writes) {
      Store(channel, written[i].slots);
    } else {
      read.Append({written.shape.scalar(), Load(channel)});
    }
  }
  if (!writes) Define(in, read.slots);
}

bool Lowerer::LowerImage(const Instruction& in) {
  // Sparse instructions come in the order of the plain ones.
  if (grammar::kSparseSamples.Has(in.op)) {
    const int index =
        static_cast<int>(in.op) - static_cast<int>(Op::OpImageSparseSampleImplicitLod);
    Define(in, Sparse(in, static_cast<Op>(static_cast<int>(Op::OpImageSampleImplicitLod) + index)));
    return true;
  }
  switch (in.op) {
    case Op::OpImageSparseRead:
      Define(in, Sparse(in, Op::OpImageRead));
      return true;
    case Op::OpImageSparseTexelsResident:
      Define(in, {out_.TestWords(Op::OpIEqual, GetWord(in.operand(0)), out_.Constant(0))});
      return true;
    case Op::OpSampledImage:
      Define(in, Concatenate(in.operands));
      return true;
    case Op::OpImage:
      Define(in, Extract({.type = in.type, .operands = in.operands}));
      return true;
    case Op::OpImageSampleImplicitLod:
    case Op::OpImageSampleExplicitLod:
    case Op::OpImageFetch:
    case Op::OpImageQueryLod:
      Define(in, Sample(in, false, false));
      return true;
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod:
    case Op::OpImageGather:
    case Op::OpImageDrefGather:
      Define(in, Sample(in, true, false));
      return true;
    case Op::OpImageSampleProjImplicitLod:
    case Op::OpImageSampleProjExplicitLod:
      Define(in, Sample(in, false, true));
      return true;
    case Op::OpImageSampleProjDrefImplicitLod:
    case Op::OpImageSampleProjDrefExplicitLod:
      Define(in, Sample(in, true, true));
      return true;
    case Op::OpImageQuerySize:
    case Op::OpImageQuerySizeLod:
      Define(in, QuerySize(in));
      return true;
    case Op::OpImageQueryLevels:
    case Op::OpImageQuerySamples:
      Define(in, {out_.Constant(in.op == Op::OpImageQueryLevels ? kImageLevels : kImageSamples)});
      return true;
    case Op::OpImageTexelPointer:
      values_[in.result] = {
          in.type,
          {},
          TexelPointer(Load(Get(in.operand(0)).pointer), in.operand(1), types_[in.type].element)};
      return true;
    case Op::OpImageRead:
    case Op::OpImageWrite: {
      const Instruction type{.operands = ImageType(Get(in.operand(0))).operands};
      if (Dim{type.operand(1)} == Dim::SubpassData) {
        Define(in, Sample(in, false, false));
      } else {
        AccessTexel(in);
      }
      return true;
    }
    default:
      return false;
  }
}

}  // namespace spvfold::verify
