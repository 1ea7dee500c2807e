// Traces, callables and ray queries. A call's operands and payload are part of the result, so two
// modules that agree make the same calls, and the reply to one need only depend on its number.
#include "grammar/grammar.h"
#include "verify/lowerer.h"

namespace spvfold::verify {

Slots Lowerer::Reply(Id type, uint32_t question, Slot call) {
  Slots words = out_.AllocateSlots(types_[type].words);
  if (out_.failed()) return words;
  types_.ForEachScalar({type}, [&](const Place& place) {
    const Resource replies{.key = {InterfaceKey::Kind::kReply, place.offset / 4, question},
                           .parameters = true,
                           .name = "replies"};
    out_.Emit({.code = Code::kLoad,
               .memory = Memory::kBuffer,
               .scalar = types_[place.type].scalar,
               .dst = words[place.offset / 4],
               .a = call,
               .b = FindResource(replies)});
  });
  return words;
}

void Lowerer::LowerRayQuery(const Instruction& in) {
  const Pointer query = Get(in.operand(0)).pointer;
  if (in.result == 0 || in.op == Op::OpRayQueryProceedKHR) {
    const bool starts = in.op == Op::OpRayQueryInitializeKHR;
    Store(query, {RecordCall(in, in.operands_from(1), std::span(&query, starts ? 0 : 1))});
    if (in.result == 0) return;
  }
  const bool committed = in.operands.size() > 1 && KnownInteger(in.operand(1)) != 0U;
  const Slots state = Load(query);
  if (state.size() != 1) return out_.Fail("an operand of the wrong type");
  Slots reply = Reply(in.type, static_cast<uint32_t>(in.op) * 2 + committed, state[0]);
  if (in.op == Op::OpRayQueryGetIntersectionTypeKHR && !reply.empty()) {
    reply[0] = out_.Word(Op::OpUMod, reply[0], out_.Constant(committed ? 3 : 2));
  }
  Define(in, reply);
}

bool Lowerer::LowerRays(const Instruction& in) {
  switch (in.op) {
    case Op::OpTraceRayKHR:
    case Op::OpTraceRayMotionNV:
    case Op::OpExecuteCallableKHR: {
      const Pointer payload = Get(in.operands.back()).pointer;
      const Slot call = RecordCall(in, in.operands.first(in.operands.size() - 1), {&payload, 1});
      Store(payload, Reply(payload.place.type, 0, call));
      return true;
    }
    case Op::OpReportIntersectionKHR: {
      Define(in, Reply(in.type, 0, RecordCall(in, in.operands, hit_attributes_)));
      ChangeBuiltIn(BuiltIn::RayTmaxKHR, GetWord(in.operand(0)));
      return true;
    }
    case Op::OpConvertUToAccelerationStructureKHR:
      Define(in, Words(in.operand(0)));
      return true;
    default:
      if (!std::string_view(grammar::Info(in.op).name).starts_with("OpRayQuery")) return false;
      LowerRayQuery(in);
      return true;
  }
}

}  // namespace spvfold::verify
