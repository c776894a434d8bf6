// cuda-budget: reads the command line and runs one of commands.hpp.
#include <atomic>
#include <chrono>
#include <limits>
#include <map>

#include "cli/cli11.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/gate_steps.hpp"
#include "cli/output.hpp"
#include "cli/rule_flags.hpp"
#include "os/console.hpp"
#include "os/process.hpp"
#include "pipeline/pipeline.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

constexpr const char* examples = R"(Examples:
  cuda-budget report build                   explain a CMake build, even one whose link failed
  cuda-budget report --link a.o libb.a       these as one device link
  cuda-budget report app --sort stack --archs 90
  cuda-budget check app --cmem 60K --regs 64
  cuda-budget check app --baseline budgets/app.json --format sarif -o app.sarif
  cuda-budget check build --markdown summary.md --sarif results.sarif
  cuda-budget exec -- make                   any build, held to the rules in cuda-budget.toml
  cuda-budget report k.cu --archs 90         one source file; or a folder, a wheel, a Triton cache
  cuda-budget fix build --apply              find the edits that meet the budgets, and make them
  cuda-budget blame build --since main       the commit, hunk or flag behind each failure
  cuda-budget suggest build                  cuda_budget() calls that pass today
  cuda-budget why gain build                 one symbol or kernel, in full
  cuda-budget why gemm build --lines         what each source line of a kernel takes and touches
  cuda-budget size libapp.so                 where the bytes of device code go
  cuda-budget diff old.so new.so
  cuda-budget diff build                     what the latest build changed

Exit status: 0 if all is well, 1 on a violation, 2 on bad usage or unreadable input.)";

/// On a terminal, once the work has taken a moment.
void show_progress(std::size_t done, std::size_t total) {
  using Clock = std::chrono::steady_clock;
  static const auto start = Clock::now();
  static std::atomic<std::int64_t> last_tenth = 2;
  const std::int64_t tenth = (Clock::now() - start) / std::chrono::milliseconds(100);
  if (done == total) {
    if (last_tenth > 2) print(Stream::error, "\r\033[K");
  } else if (tenth > last_tenth) {
    last_tenth = tenth;
    print(Stream::error, formatted("\rreading fatbin {} of {}", commas(done), commas(total)));
  }
}

/// Every command takes these.
void add_common_options(CLI::App& command, Request& request) {
  command.add_option("-o,--output", request.output, "Write to this file")->type_name("FILE");
  command.add_option("--target", request.inputs.targets, "Only these targets of a build folder")
      ->type_name("NAME");
  command.add_flag("--link", request.inputs.link, "Take the inputs as one device link");
  command.add_flag("--trust", request.inputs.trusted,
                   "Also run the commands that came with files from elsewhere");
  command
      .add_option("--vendored", request.inputs.vendored,
                  "Folders of other people's code, in which no edit is advised")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->type_name("DIR");
  command.add_flag_callback("--verbose", enable_trace,
                            "Trace each probe, input and error that was not fatal");
  command.footer(examples);
}

void add_output_options(CLI::App& command, Request& request) {
  static const std::vector<std::pair<std::string, OutputFormat>> formats = {
      {"text", OutputFormat::text},
      {"json", OutputFormat::json},
      {"html", OutputFormat::html},
      {"markdown", OutputFormat::markdown},
      {"sarif", OutputFormat::sarif}};
  const auto set_format = [&request](const std::string& name) {
    request.format =
        std::ranges::find(formats, name, &decltype(formats)::value_type::first)->second;
  };
  command.add_option_function<std::string>("--format", set_format, "The form of the output")
      ->check(CLI::IsMember(formats));
  command.add_option("--top", request.view.top, "Rows for each table; 0 for all (default 10)")
      ->check(CLI::NonNegativeNumber)
      ->type_name("N");
  command.add_option("--kernels,--kernel", request.kernels, "Only kernels whose names match")
      ->type_name("GLOB");
  command
      .add_option("--archs,--arch", request.archs,
                  "Only these architectures; sources are compiled for them")
      ->delimiter(',')
      ->type_name("ARCH");
  command
      .add_option_function<std::string>(
          "--source-root", [&request](const std::string& folder) { request.source_root = folder; },
          "What paths in SARIF and Markdown are relative to (default: the Git work tree)")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->type_name("DIR");
  add_common_options(command, request);
}

void add_paths(CLI::App& command, Request& request) {
  command
      .add_option("PATH", request.inputs.paths,
                  "Binaries, folders, packages, sources or saved reports")
      ->required();
}

CLI::App& add_size_command(CLI::App& app, Request& request) {
  CLI::App& size = *app.add_subcommand("size", "Show where the bytes of device code go");
  SizeStyle& style = request.size_style;
  add_paths(size, request);
  size.add_option_function<std::string>(
          "--sort", [&style](const std::string& key) { style.by_unpacked = key == "unpacked"; },
          "The order of rows")
      ->check(CLI::IsMember({"stored", "unpacked"}));
  size.add_flag("--full-names", style.full_names, "Cut no name short");
  size.add_flag("--mangled", style.mangled, "Give instances their mangled names");
  size.add_flag("--exact", request.exact_savings,
                "Try each saving on all the code, however slow that is");
  add_output_options(size, request);
  return size;
}

int cli_main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "gate") {
    return run_gate_step({argv + 2, argv + argc});
  }

  CLI::App app(
      "Shows and checks what CUDA code takes of a GPU's constants, registers, shared memory and "
      "stack.",
      "cuda-budget");
  app.set_version_flag("--version", "cuda-budget " CUDA_BUDGET_VERSION);
  app.footer(examples);
  app.require_subcommand(0, 1);
  Request request;
  std::string name;
  CLI::App& report = *app.add_subcommand("report", "Show the figures");
  CLI::App& check = *app.add_subcommand("check", "Hold the figures against limits or a baseline");
  CLI::App& fix = *app.add_subcommand("fix", "Search for edits that meet the budgets");
  CLI::App& blame =
      *app.add_subcommand("blame", "Find the commit, hunk or flag behind each failure");
  CLI::App& why = *app.add_subcommand("why", "Show one symbol or kernel in full");
  CLI::App& diff = *app.add_subcommand(
      "diff", "Compare two reports, baselines or binaries, or a build with the one before");
  CLI::App& suggest = *app.add_subcommand("suggest", "Write cuda_budget() calls that pass today");
  add_paths(suggest, request);
  suggest.add_flag("--toml", request.as_toml, "Write them as a cuda-budget.toml");
  add_common_options(suggest, request);
  CLI::App& exec =
      *app.add_subcommand("exec", "Run any build with its nvcc watched, and check what it made");
  Words build_command;
  exec.add_option("COMMAND", build_command, "The build, after --")->required();
  exec.add_option("--keep", request.kept_folder,
                  "The folder for the report and the page (default: cuda-budget)")
      ->type_name("DIR");
  for (CLI::App* command : {&report, &check, &fix, &blame, &exec}) {
    command->add_option("--markdown", request.markdown_file, "Also write Markdown to this file")
        ->type_name("FILE");
    command->add_option("--sarif", request.sarif_file, "Also write SARIF to this file")
        ->type_name("FILE");
  }
  const CLI::App& size = add_size_command(app, request);
  why.add_option("NAME", name, "A name, a glob or a mangled name")->required();
  why.add_flag("--lines", request.lines, "Show what each source line of a kernel takes");
  diff.add_option("OLD_AND_NEW", request.inputs.paths,
                  "The two things to compare, or one build folder")
      ->expected(1, 2)
      ->required();
  for (CLI::App* command : {&report, &check, &fix, &blame, &why}) add_paths(*command, request);
  const RuleFlags rule(check, request);
  const RuleFlags rule_of_exec(exec, request);
  const RuleFlags rule_of_fix(fix, request);
  const RuleFlags rule_of_blame(blame, request);
  blame.add_option("--since", request.inputs.search.since, "Search from this Git revision")
      ->type_name("REV");
  Applying applying;
  CLI::Option* apply =
      fix.add_flag("--apply", applying.applies, "Make the best edits that keep results the same");
  fix.add_option("--allow", applying.allowed, "Also apply fixes of these kinds")
      ->delimiter(',')
      ->check(CLI::IsMember({"assumes", "changes-results", "trade"}))
      ->needs(apply);
  for (CLI::App* command : {&check, &exec})
    command->add_flag("--accept", request.accepts, "Write the baseline anew");
  report.add_option("--sort", request.view.sort, "The order of kernels")
      ->check(CLI::IsMember(sort_keys()));
  for (CLI::App* command : {&report, &check, &fix, &blame, &why, &diff, &exec})
    add_output_options(*command, request);
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    for (const std::string& choice : completions(app, {argv + 2, argv + argc}))
      print(Stream::output, choice + "\n");
    return exit_ok;
  }
  try {
    app.parse(RuleFlags::prepared({argv + 1, argv + argc}));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ok : exit_bad_input;
  }
  if (request.view.top == 0) request.view.top = View::all_rows;
  if (request.output.empty()) request.view.width = width_for(Stream::output);
  if (is_terminal(Stream::error)) request.inputs.measuring.progress = show_progress;
  request.inputs.archs = request.archs;
  refuse_harmful_outputs(request);
  try {
    if (report.parsed()) return run_report(request);
    if (check.parsed()) return run_check(request, rule.calls(request));
    if (exec.parsed()) return run_exec(request, rule_of_exec.calls(request), build_command);
    if (fix.parsed()) return run_fix(request, rule_of_fix.calls(request), applying);
    if (blame.parsed()) return run_blame(request, rule_of_blame.calls(request));
  } catch (const std::exception& error) {
    print_error(error.what());
    write_failure(request, error.what());
    return exit_bad_input;
  }
  if (suggest.parsed()) return run_suggest(request);
  if (why.parsed()) return run_why(request, name);
  if (size.parsed()) return run_size(request);
  if (diff.parsed()) return run_diff(request);
  print(Stream::error, app.help());
  return exit_bad_input;
}

}  // namespace
}  // namespace cuda_budget

int main(int argc, char** argv) {
  using namespace cuda_budget;
  keep_freed_memory();
  survive_file_size_limit();
  try {
    return cli_main(argc, argv);
  } catch (const Interrupted& interrupted) {
    exit_as_child_did({0, interrupted.signal});
  } catch (const std::bad_alloc&) {
    print(Stream::error, "cuda-budget: error: not enough memory\n");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_bad_input;
}
