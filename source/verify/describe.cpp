#include <cstdio>

#include "verify/verify.h"

namespace spvfold::verify {
namespace {

std::string Number(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.3g", value);
  return text;
}

std::string Headline(const Report& report) {
  const std::string invocations = std::to_string(report.invocations) + " invocations";
  switch (report.verdict) {
    case Verdict::kSame:
      if (report.sensitive_trials == 0)
        return "verified: the same results on " + invocations + "\n";
      return "verified: the same results on " + invocations + ", excusing " +
             std::to_string(report.sensitive_trials) + " of " + std::to_string(report.trials) +
             " trials\n";
    case Verdict::kDifferent:
      return "different: results differ in " + std::to_string(report.faulty_trials) + " of " +
             std::to_string(report.trials) + " trials (" + invocations + ")\n";
    default:
      return "not verified: " + report.reason + "\n";
  }
}

std::string DescribeOutput(const OutputReport& output) {
  if (output.compared == 0) return "  " + output.name + ": never defined\n";
  std::string line = "  " + output.name + ": largest difference " + Number(output.max_absolute) +
                     " absolute, " + Number(output.max_relative) + " relative, " +
                     std::to_string(output.max_ulp) + " ULP in " + std::to_string(output.compared) +
                     " values";
  if (output.undefined != 0) line += " (" + std::to_string(output.undefined) + " more undefined)";
  return line + "\n";
}

std::string Note(uint64_t trials, const char* text) {
  if (trials == 0) return "";
  return "  " + std::to_string(trials) + (trials == 1 ? " trial " : " trials ") + text + "\n";
}

std::string DescribeExample(const Counterexample& example) {
  std::string text = "  " + example.output + ": " + example.first + " in the first module, " +
                     example.second + " in the second";
  if (!example.device.empty()) text += ", on a device that " + example.device;
  text += example.inputs.empty() ? "\n" : ", for this input:\n";
  for (const NamedValue& input : example.inputs) {
    text += "    " + input.name + " = " + input.value + "\n";
  }
  if (example.inputs_left_out != 0) {
    text += "    and " + std::to_string(example.inputs_left_out) + " more values\n";
  }
  return text;
}

}  // namespace

std::string Describe(const Report& report) {
  std::string text = Headline(report);
  for (const OutputReport& output : report.outputs) text += DescribeOutput(output);
  text +=
      Note(report.sensitive_trials,
           "past the tolerance, but no fault: at a threshold or otherwise sensitive to rounding");
  text += Note(report.undefined_trials, "dropped: undefined behaviour in the first module");
  text += Note(report.over_budget_trials, "dropped: past the step budget");
  if (report.counterexample) text += DescribeExample(*report.counterexample);
  return text;
}

}  // namespace spvfold::verify
