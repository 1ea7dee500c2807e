// Images. Each channel of a texture is a sine wave over a linear form of everything that selects a
// texel: image, sampler, coordinate, level, offset, gradients, reference. A storage image is
// memory.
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

Numbers Lowerer::Texture(const Value& image, const Numbers& arguments, uint32_t channel) {
  if (image.pointer.space != Pointer::Space::kBuffer) {
    out_.Fail("an image that no variable holds");
    return out_.Float(kFloatShape, 0);
  }
  const uint64_t wave = Mix(program_.resources[image.pointer.variable].key.bits(), channel);
  Numbers values{kFloatShape, {HiddenInput(kTexturePhase, {eval::Kind::kFloat})}};
  Numbers weights = out_.Float(kFloatShape, 1 + Fraction(Mix(wave, kArguments)));
  const auto add = [&](const Numbers& value, double weight) {
    values.Append(value);
    weights.Append(out_.Float(kFloatShape, weight));
  };
  for (int i = 0; i < kArguments; ++i) {
    if (out_.Known(arguments.slots[i]) == 0u) continue;
    add(arguments[i], (i < kLevel ? 3 : 0.5) * (1 + Fraction(Mix(wave, i))));
  }
  for (const Pointer* handle : {&image.pointer, &image.sampler}) {
    if (handle->space != Pointer::Space::kBuffer) continue;
    // The element's offset in an array of handles, whether it is known now or only at run time.
    Slot offset = out_.Constant(handle->place.offset);
    if (handle->offset) offset = out_.Word(Op::OpIAdd, offset, *handle->offset);
    const uint64_t key = program_.resources[handle->variable].key.bits();
    offset = out_.Word(Op::OpIAdd, offset, out_.Constant(static_cast<uint32_t>(Mix(key, 0))));
    add(AsFloats({kWordShape, {out_.Word(Op::OpUMod, offset, out_.Constant(251))}}), 0.025);
  }
  const Numbers half = out_.Float(kFloatShape, 0.5);
  const Numbers sine = out_.Map(Op::GlslSin, {out_.SumOfProducts(values, weights)});
  return out_.Map(Op::OpFAdd, {out_.Map(Op::OpFMul, {sine, half}), half});
}

// The extra operand is a depth reference or a gathered component.
Slots Lowerer::Sample(const Instruction& in, bool extra_operand, bool projective) {
  const Numbers arguments = TextureArguments(in, extra_operand ? 3 : 2, projective);
  const eval::Shape shape = Shape(in.type);
  Numbers texel;
  for (int channel = 0; channel < shape.lanes(); ++channel) {
    // Sampling, fetching, gathering and querying each see a picture of their own.
    const bool fetches = in.op == Op::OpImageFetch || in.op == Op::OpImageRead;
    const bool gathers = in.op == Op::OpImageGather || in.op == Op::OpImageDrefGather;
    const uint32_t picture = fetches ? 1 : gathers ? 2 : in.op == Op::OpImageQueryLod ? 3 : 0;
    texel.Append(Texture(Get(in.operand(0)), arguments, picture * 4 + channel));
  }
  if (shape.kind == eval::Kind::kInt) {
    const Numbers scaled = out_.Map(Op::OpFMul, {texel, out_.Float(kFloatShape, 100)});
    return out_.Convert(Op::OpConvertFToS, scaled, shape).slots;
  }
  return shape.width == 32 ? texel.slots : out_.Convert(Op::OpFConvert, texel, shape).slots;
}

Slots Lowerer::QuerySize(const Instruction& in) {
  const Pointer image = Get(in.operand(0)).pointer;
  const bool bound = image.space == Pointer::Space::kBuffer;
  const uint64_t key = bound ? program_.resources[image.variable].key.bits() : 0;
  Slots sizes;
  for (int axis = 0; axis < Shape(in.type).lanes(); ++axis) {
    sizes.push_back(
        out_.Constant((kImageSize >> axis) + 4 * static_cast<uint32_t>(Mix(key, axis) % 16)));
    if (in.op != Op::OpImageQuerySizeLod) continue;
    sizes.back() = out_.Word(Op::OpShiftRightLogical, sizes.back(), GetWord(in.operand(1)));
    sizes.back() = out_.Word(Op::GlslUMax, sizes.back(), out_.Constant(1));
  }
  return sizes;
}

// The first channel of a texel. Texels are 16 bytes, in rows and slices of 1,024.
Pointer Lowerer::TexelPointer(const Pointer& image, Id coordinate, Id scalar_type) {
  Pointer pointer = image;
  pointer.place.type = scalar_type;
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
  Pointer channel = TexelPointer(image.pointer, in.operand(1), type.operand(0));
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
  switch (in.op) {
    case Op::OpSampledImage:
      values_[in.result] = {in.type, {}, Get(in.operand(0)).pointer, Get(in.operand(1)).pointer};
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
          TexelPointer(Get(in.operand(0)).pointer, in.operand(1), types_[in.type].element)};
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
