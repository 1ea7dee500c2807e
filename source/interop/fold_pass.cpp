#include "interop/fold_pass.h"

#include <memory>

#include "source/opt/ir_context.h"
#include "source/opt/ir_loader.h"
#include "spvfold/pass.h"

namespace spvfold {
namespace interop {
namespace {

using spvtools::opt::IRContext;
using spvtools::opt::IrLoader;

constexpr size_t kBoundWord = 3;

std::vector<uint32_t> Serialize(IRContext& context) {
  // Writing takes fresh ids for debug scopes, which must not count as a change.
  const uint32_t bound = context.module()->id_bound();
  std::vector<uint32_t> words;
  context.module()->ToBinary(&words, /*skip_nop=*/true);
  context.module()->SetIdBound(bound);
  return words;
}

// The optimizer holds the context by address, so it is remade in place. Invalidating its analyses
// would not do: the instruction folder keeps the ids of the extended sets, and cannot be reset.
void Clear(IRContext& context) {
  const spv_target_env env = context.grammar().target_env();
  spvtools::MessageConsumer consumer = context.consumer();
  const uint32_t max_id_bound = context.max_id_bound();
  const bool preserve_bindings = context.preserve_bindings();
  const bool preserve_spec_constants = context.preserve_spec_constants();

  std::destroy_at(&context);
  std::construct_at(&context, env, std::move(consumer));

  context.set_max_id_bound(max_id_bound);
  context.set_preserve_bindings(preserve_bindings);
  context.set_preserve_spec_constants(preserve_spec_constants);
}

spv_result_t LoadHeader(void* loader, spv_endianness_t, uint32_t magic, uint32_t version,
                        uint32_t generator, uint32_t bound, uint32_t schema) {
  static_cast<IrLoader*>(loader)->SetModuleHeader(magic, version, generator, bound, schema);
  return SPV_SUCCESS;
}

spv_result_t LoadInstruction(void* loader, const spv_parsed_instruction_t* instruction) {
  return static_cast<IrLoader*>(loader)->AddInstruction(instruction) ? SPV_SUCCESS
                                                                     : SPV_ERROR_INVALID_BINARY;
}

bool Load(IRContext& context, const std::vector<uint32_t>& words) {
  spvtools::Context parser(context.grammar().target_env());
  parser.SetMessageConsumer(context.consumer());
  IrLoader loader(context.consumer(), context.module());
  const spv_result_t status = spvBinaryParse(parser.CContext(), &loader, words.data(), words.size(),
                                             LoadHeader, LoadInstruction, nullptr);
  loader.EndModule();
  return status == SPV_SUCCESS;
}

}  // namespace

FoldPass::Status FoldPass::Process() {
  if (options_.preshader.enabled && result_ == nullptr) {
    Tell(SPV_MSG_ERROR, "the preshader would be lost; give CreateFoldPass a Result to put it in");
    return Status::Failure;
  }
  const std::vector<uint32_t> before = Serialize(*context());
  const Result result = Fold(before, options_);
  if (result_ != nullptr) *result_ = result;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    Tell(diagnostic.severity == Severity::kError ? SPV_MSG_ERROR : SPV_MSG_WARNING,
         diagnostic.message);
  }
  if (!result.report.empty()) Tell(SPV_MSG_INFO, result.report);
  if (!result.ok) return Status::Failure;
  if (result.words == before) return Status::SuccessWithoutChange;
  if (result.words[kBoundWord] > context()->max_id_bound()) {
    Tell(SPV_MSG_ERROR, "the folded module's id bound is over the optimizer's limit");
    return Status::Failure;
  }
  Clear(*context());
  return Load(*context(), result.words) ? Status::SuccessWithChange : Status::Failure;
}

void FoldPass::Tell(spv_message_level_t level, const std::string& message) const {
  if (consumer()) consumer()(level, name(), {}, message.c_str());
}

}  // namespace interop

spvtools::Optimizer::PassToken CreateFoldPass(const Options& options) {
  return {std::unique_ptr<spvtools::opt::Pass>(new interop::FoldPass(options))};
}

spvtools::Optimizer::PassToken CreateFoldPass(const Options& options, Result& result) {
  return {std::unique_ptr<spvtools::opt::Pass>(new interop::FoldPass(options, &result))};
}

}  // namespace spvfold
