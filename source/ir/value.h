#pragma once

#include "ir/module.h"

namespace spvfold::ir {

// A node together with its module, for code that matches patterns. It survives insertions.
class Value {
 public:
  Value(const Module& module, Id id) : module_(&module), id_(id) {}

  operator Id() const { return id_; }
  Id id() const { return id_; }
  const Module& module() const { return *module_; }
  bool operator==(const Value& other) const { return id_ == other.id_; }

  Op op() const { return node().op; }
  bool is(Op op) const { return node().op == op; }
  bool has(unsigned flags) const { return node().has(flags); }
  bool constant() const { return has(Node::kConstant); }
  Attributes attributes() const { return node().attributes; }

  Id type_id() const { return node().type; }
  Type type() const { return module_->type_of(id_); }
  eval::Shape shape() const { return module_->type_of(id_).shape; }

  uint32_t size() const { return node().id_count; }
  Value operator[](uint32_t i) const { return {*module_, module_->operand(id_, i)}; }
  uint32_t literal_count() const { return node().literal_count; }
  uint32_t literal(uint32_t i) const { return module_->literal(id_, i); }

 private:
  const Node& node() const { return (*module_)[id_]; }

  const Module* module_;
  Id id_;
};

}  // namespace spvfold::ir
