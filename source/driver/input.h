// A module that has been read, with what the program needs of it beyond the public API.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "bake/catalog.h"
#include "bake/resolve.h"
#include "binary/reader.h"
#include "driver/fold.h"
#include "spvfold/spvfold.h"

namespace spvfold::driver {

// The values that baking puts into a module, as they would be supplied to it at run time.
struct SuppliedValues {
  struct Constant {
    uint32_t id = 0;  // In the module.
    std::optional<uint32_t> spec_id;
    uint64_t bits = 0;
  };
  struct Leaf {
    uint32_t variable = 0;       // Its id in the module.
    std::vector<uint32_t> path;  // As the indices of an access chain.
    uint64_t bits = 0;
  };

  // In the order of the module. Frozen constants that share a SpecId each have their own default.
  std::vector<Constant> constants;
  std::vector<Leaf> leaves;
};

std::vector<uint32_t> InHostOrder(std::span<const uint32_t> words);

// Any number of threads may use it at once.
class Input {
 public:
  // Takes words of either byte order.
  explicit Input(std::span<const uint32_t> words);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const Status& status() const { return reading_.status; }
  const binary::Reading& reading() const { return reading_; }
  const std::vector<uint32_t>& words() const { return words_; }  // In the host's order.
  const ir::Module& module() const { return module_; }
  std::span<const ConstantInfo> constants() const { return described().constants; }

  // Fails for a module that could not be read, or that holds something unknown.
  Status CanBake() const;

  struct Details {
    Reporting reporting;
    bool specialized = false;  // Set if it came from the prepared form. Two such results with the
                               // same code have the same words.
  };
  Result Fold(const Options& options, const Specialization& specialization = {},
              Details* details = nullptr) const;

  // Does now what the first variant would do for all of them.
  void Prepare() const;

  // Bakes the values and folds nothing, so that other passes can come between.
  Result Bake(const Options& options) const;

  // What the values mean here, and which of their names mean nothing.
  bake::Resolution Resolve(const Options& options, const Specialization& specialization = {}) const;

  // Only where CanBake succeeds.
  std::vector<bake::UnknownName> UnknownNames(const Options& options) const;

  Status Supplied(const Options& options, SuppliedValues& values) const;

  // Gives the reasons in `failure` if it fails.
  bool ResolveValues(const Options& options, const Specialization& specialization,
                     bake::Baking& baking, Result& failure) const;

 private:
  struct Described {
    bake::Catalog catalog;
    std::vector<ConstantInfo> constants;
  };

  const Described& described() const;
  const Snapshot& PreparedFor(FloatMode mode) const;

  std::vector<uint32_t> words_;
  ir::Module module_;  // Refers to `words_`.
  binary::Reading reading_;

  // Each is made on first use; the prepared forms by float mode.
  mutable std::once_flag described_once_;
  mutable Described described_;
  mutable std::array<std::once_flag, 2> once_;
  mutable std::array<Snapshot, 2> prepared_;
};

// The same as Input(words).Fold(options), without what only a second fold would use.
Result FoldWords(std::span<const uint32_t> words, const Options& options);

struct NamedInput {
  const Input* input = nullptr;
  std::string name;  // For messages and the report. May be empty.
};

// An error for each name of a value or of a preshader's source that none of them has.
std::vector<Diagnostic> UnknownToAll(std::span<const NamedInput> inputs, const Options& options);

// Settles where the preshader's results go and what it reads, before any step can drop a name, or a
// resource whose place the application may still use.
Status PlacePreshader(std::span<const NamedInput> inputs, PreshaderOptions& options);

LinkResult Link(std::span<const NamedInput> inputs, const Options& options,
                Reporting* reporting = nullptr);

}  // namespace spvfold::driver
