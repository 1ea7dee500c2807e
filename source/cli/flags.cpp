// The only file that includes CLI11, which is slow to compile.
#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include "support/limits.h"

namespace spvfold::cli {
namespace {

constexpr char kUsage[] = R"(spirv-fold does at build time the arithmetic of a SPIR-V module.

Usage:
  spirv-fold [options] IN -o OUT               "-" is standard input or output
  spirv-fold [options] --out-dir DIR IN...     many modules, or folders, at once
  spirv-fold [options] --compare A B           do they compute the same?

IN is a module as binary, assembly or hexadecimal text; @FILE lists inputs.
)";

constexpr char kReportHelp[] =
    "  --report[=text|json]      Say on standard error what folded, what did not and why\n";

constexpr char kPassHelp[] = R"(
Passes, run in the order given:
  --fold                    Fold here. Without it, folding comes last
  --freeze-spec-const       Bake the default of each constant that has no value
  -O, -Os, --legalize-hlsl  The recipes of spirv-opt
  --PASS[=ARGUMENT]         Any pass that `spirv-opt --help` lists
  -Oconfig=FILE             Read flags from FILE

Exit status: 0 done, 1 bad input or different results, 2 bad usage,
3 not verified.
)";

// Declares the flags of one heading of the help.
class Group {
 public:
  Group(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  void Flag(const std::string& name, bool& value, const std::string& help = "") {
    app_.add_flag(name, value, help)->group(heading_);
  }

  // A flag that makes the program do something other than fold.
  void Verb(const std::string& name, Command& command, Action action, const std::string& help) {
    app_.add_flag_callback(
            name, [&command, action] { command.action = action; }, help)
        ->group(heading_);
  }

  // A flag whose value, if it has one, follows an equals sign.
  CLI::Option* Optional(const std::string& name, const std::string& otherwise,
                        const std::string& help) {
    return app_.add_flag(name + "{" + otherwise + "}", help)->group(heading_);
  }

  // A flag that may be followed by =text or =json.
  CLI::Option* Format(const std::string& name, const std::string& help) {
    return Optional(name, "text", help)->check(CLI::IsMember({"text", "json"}));
  }

  // If it is repeated, the last one counts.
  template <typename T>
  CLI::Option* Value(const std::string& name, const std::string& placeholder, T& value,
                     const std::string& help = "") {
    return Label(app_.add_option(name, value, help), placeholder)->take_last();
  }

  CLI::Option* Call(const std::string& name, const std::string& placeholder,
                    const std::function<void(const std::string&)>& set, const std::string& help) {
    return Label(app_.add_option_function(name, set, help), placeholder)->take_last();
  }

  // Takes one value each time, so that it cannot swallow an input.
  CLI::Option* Repeated(const std::string& name, const std::string& placeholder,
                        std::vector<std::string>& values, const std::string& help) {
    return Label(app_.add_option(name, values, help), placeholder)->allow_extra_args(false);
  }

 private:
  CLI::Option* Label(CLI::Option* option, const std::string& placeholder) {
    return option->option_text(placeholder)->group(heading_);
  }

  CLI::App& app_;
  std::string heading_;
};

void AddFileFlags(Group group, Command& command) {
  group.Value("-o", "FILE", command.output, "Where the result goes")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  group.Value("--out-dir", "DIR", command.out_dir, "Write each result under its input's name");
  group.Value("-j", "N", command.threads, "Fold N modules at once (default: all cores)")
      ->check(CLI::Range(1, 4096));
  group.Flag("-S", command.write_assembly, "Write assembly text, as -o x.spvasm does");
}

void AddFoldingFlags(Group group, Command& command) {
  const auto set_mode = [&command](const std::string& mode) {
    command.fold.float_mode = mode == "exact" ? FloatMode::kExact : FloatMode::kModule;
  };
  group
      .Call("--float-mode", "MODE", set_mode, "module: what it permits (default); exact: every bit")
      ->check(CLI::IsMember({"module", "exact"}));
  const auto set_effort = [&command](const std::string& effort) {
    command.fold.effort = effort == "quick" ? Effort::kQuick : Effort::kFull;
  };
  group.Call("--effort", "EFFORT", set_effort, "full (default), or quick as for run time")
      ->check(CLI::IsMember({"full", "quick"}));
  group.Format("--list-rules", "Print the rules; =json adds their instructions")
      ->each([&command](const std::string& format) {
        command.action = format == "json" ? Action::kListRulesAsJson : Action::kListRules;
      });
  group.Repeated("--rules", "FILE", command.rules_files,
                 "Check your own rules, and apply them first");
  group.Repeated("--disable-rule", "NAME", command.fold.disabled_rules, "Switch a rule off");
  group.Value("--cpu-path", "PATH", command.fold.cpu_path,
              "auto, reference or a vector target; the output is the same");
}

void AddVerifyFlags(Group group, Command& command) {
  VerifyFlags& flags = command.verify;
  group.Optional("--verify", "true", "Run the result against the input; =if-possible only warns")
      ->check(CLI::IsMember({"true", "1", "on", "yes", "false", "0", "off", "no", "if-possible"}))
      ->each([&flags](const std::string& mode) {
        flags.if_possible = mode == "if-possible";
        flags.enabled = flags.if_possible || CLI::detail::to_flag_value(mode) > 0;
      });
  group.Verb("--compare", command, Action::kCompare,
             "Run two modules, or folders, against each other");
  group.Value("--tolerance", "R", flags.tolerance, "Relative (default 1e-4); 0 is every bit");
  group.Value("--absolute-tolerance", "A", flags.absolute_tolerance);
  group.Value("--invocations", "N", flags.invocations);
  group.Value("--seed", "N", flags.seed);
  group.Value("--float-range", "LOW:HIGH", flags.float_range);
  group.Value("--int-range", "LOW:HIGH", flags.int_range);
  group.Value("--step-budget", "N", flags.step_budget);
}

void AddBakingFlags(Group group, Command& command) {
  group.Repeated("--set", "NAME=VALUE", command.assignments,
                 "Bake a specialization constant, push constant or uniform");
  group.Repeated("--values", "FILE", command.values_files, "Bake each entry of a JSON object");
  group.Flag("--ignore-unknown-names", command.ignore_unknown_names,
             "For values that modules share");
  group.Flag("--remove-unused-resources", command.fold.remove_unused_resources,
             "Drop dead bindings");
  group.Format("--list-constants", "Print what can be baked; also =json")
      ->each([&command](const std::string& format) {
        command.action = format == "json" ? Action::kListConstantsAsJson : Action::kListConstants;
      });
}

void AddVariantFlags(Group group, Command& command) {
  group.Repeated("--vary", "NAME=[A,B,...]", command.axes,
                 "Bake every combination of these values");
  group.Repeated("--variants", "FILE", command.variants_files, "Bake each object of a JSON array");
  group.Value("--manifest", "FILE", command.manifest, "Say in JSON which file holds which variant");
  group.Value("--embed", "FILE", command.embed, "Write all the results as one C header");
  group.Flag("--link", command.links, "Fold the inputs together, as one pipeline");
  group.Value("--pipelines", "FILE", command.pipelines, "Link each pipeline of a JSON file");
}

void AddPreshaderFlags(Group group, Command& command) {
  group.Repeated("--preshader", "FILE", command.preshaders,
                 "Move uniform arithmetic to FILE: .h or .spv");
  group.Value("--preshader-binding", "SET.BINDING", command.preshader_binding,
              "Default: one for each stage, from 0.240");
  group.Value("--preshader-into", "BLOCK", command.preshader_into,
              "After the members of push or of SET.BINDING");
  group.Value("--preshader-offset", "BYTES", command.fold.preshader.offset, "There, at least")
      ->check(CLI::Range(0U, kMaxPreshaderOffset));
  group.Repeated("--preshader-from", "BLOCK", command.fold.preshader.from, "Read only these");
  group
      .Value("--preshader-size", "BYTES", command.preshader_size,
             "At most; 256, or 128 of push constants in all")
      ->check(CLI::Range(0U, kMaxPreshaderBytes));
}

void AddValidationFlags(Group group, Command& command) {
  group.Value("--target-env", "ENV", command.tools.target_env,
              "vulkan1.3, opencl2.2, spv1.6 (default) and so on");
  group.Flag("--skip-validation", command.skip_validation);
  group.Flag("--validate-after-all", command.tools.validate_after_all);
}

void AddStockFlags(Group group, interop::Settings& tools) {
  group.Value("--max-id-bound", "N", tools.max_id_bound)
      ->check(CLI::Range(interop::kDefaultMaxIdBound, UINT32_MAX));
  group.Flag("--before-hlsl-legalization", tools.before_hlsl_legalization);
  group.Flag("--relax-block-layout", tools.relax_block_layout);
  group.Flag("--relax-logical-pointer", tools.relax_logical_pointer);
  group.Flag("--relax-struct-store", tools.relax_struct_store);
  group.Flag("--scalar-block-layout", tools.scalar_block_layout);
  group.Flag("--skip-block-layout", tools.skip_block_layout);
  group.Flag("--uniform-buffer-standard-layout", tools.uniform_buffer_standard_layout);
  group.Flag("--workgroup-scalar-block-layout", tools.workgroup_scalar_block_layout);
  group.Flag("--preserve-bindings", tools.preserve_bindings);
  group.Flag("--preserve-interface", tools.preserve_interface);
  group.Flag("--preserve-spec-constants", tools.preserve_spec_constants);
  group.Flag("--print-all", tools.print_all);
  group.Flag("--time-report", tools.time_report);
}

void AddSummaryFlags(Group group, Command& command) {
  group.Value("--summary", "FILE", command.summary, "Gains and next steps, as .html or .json");
  group.Value("--summary-baseline", "FLAG", command.baseline, "Compare with spirv-opt's, as -O");
}

void AddAboutFlags(Group group, Command& command) {
  group.Verb("--version", command, Action::kVersion, "Print the version");
  group.Verb("-h,--help", command, Action::kHelp, "Print this help");
}

// CLI11's own layout differs from release to release, and the newer ones take four screens.
// Flags without a description share a line.
std::string Help(const CLI::App& app) {
  constexpr size_t kNameColumns = 26, kColumns = 80;
  std::string text = kUsage, heading;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group() != heading) text += "\n" + option->get_group() + ":\n";
    heading = option->get_group();
    std::string entry = option->get_name();
    if (!option->get_option_text().empty()) entry += " " + option->get_option_text();
    const size_t last_line = text.size() - text.rfind('\n', text.size() - 2);
    if (!option->get_description().empty()) {
      entry.resize(std::max(entry.size() + 1, kNameColumns), ' ');
      entry += option->get_description();
    } else if (!text.ends_with(":\n") && last_line + entry.size() <= kColumns) {
      text.pop_back();
    }
    text += "  " + entry + "\n";
  }
  return text + kReportHelp + kPassHelp;
}

}  // namespace

Status ParseFlags(const std::vector<std::string>& arguments, Command& command, Leftovers& rest) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.allow_windows_style_options(false);
  AddFileFlags({app, "Files"}, command);
  AddFoldingFlags({app, "Folding"}, command);
  AddVerifyFlags({app, "Verifying"}, command);
  AddBakingFlags({app, "Baking"}, command);
  AddVariantFlags({app, "Variants and pipelines, with --out-dir"}, command);
  AddPreshaderFlags({app, "Preshaders"}, command);
  AddValidationFlags({app, "As in spirv-opt"}, command);
  AddStockFlags({app, "As in spirv-opt"}, command.tools);
  AddAboutFlags({app, "About"}, command);
  AddSummaryFlags({app, "Reports; without -o or --out-dir, no module is written"}, command);

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return Status::Error(error.what());
  }

  if (command.action == Action::kHelp) command.help = Help(app);
  rest.arguments = app.remaining();
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) rest.flag_names.push_back("--" + name);
  }
  return {};
}

}  // namespace spvfold::cli
