// The heddle command. Each subcommand becomes a command line for the `java` that lies beside this program.
#include <fmt/base.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "src/base/version.h"

namespace heddle {
namespace {

constexpr int kWrongCall = 2;

struct PlannedCommand {
  const char* name;
  const char* feature;
};

constexpr PlannedCommand kPlannedCommands[] = {
    {"race", "The data race detector"},
    {"explore", "The schedule explorer"},
    {"litmus", "The litmus test runner"},
    {"locks", "The lock contention profiler"},
};

int Fail(std::string_view message) {
  fmt::println(stderr, "heddle: {}", message);
  return kWrongCall;
}

// Returns only on failure.
int ExecuteJava(std::vector<std::string> arguments) {
  std::error_code error;
  std::string java = std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("java");
  if (error) return Fail("cannot find this program's folder: " + error.message());
  std::vector<char*> argv = {java.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execv(java.c_str(), argv.data());
  const char* cause = std::strerror(errno);
  return Fail("cannot run " + java + ": " + cause);
}

int Main(int argc, char** argv) {
  CLI::App app("Heddle, a Java virtual machine for concurrent programs.", "heddle");
  app.set_version_flag("--version", "Heddle " + std::string(kHeddleVersion));
  app.require_subcommand(0, 1);

  CLI::App* run = app.add_subcommand("run", "Run a Java program");
  run->usage("heddle run [VM flags] (CLASS | -jar FILE | -m MODULE | FILE.java) [arguments]");
  run->set_help_flag("--help", "Print this help; `heddle run -help` lists the VM's flags");
  run->prefix_command();
  for (const PlannedCommand& planned : kPlannedCommands) {
    app.add_subcommand(planned.name, std::string(planned.feature) + " (not built yet)")->prefix_command();
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    fmt::println(stderr, "{}\nRun heddle --help for the commands.", error.what());
    return kWrongCall;
  }

  for (const PlannedCommand& planned : kPlannedCommands) {
    if (app.got_subcommand(planned.name)) return Fail(std::string(planned.feature) + " is not built yet.");
  }
  if (!run->parsed()) return Fail("a command is needed.\n\n" + app.help());
  if (run->remaining().empty()) return Fail("run needs a class, -jar FILE, -m MODULE or a .java file.");
  // Taken from argv, so that the parser cannot reorder or drop any of the program's arguments.
  return ExecuteJava({argv + 2, argv + argc});
}

}  // namespace
}  // namespace heddle

int main(int argc, char** argv) { return heddle::Main(argc, argv); }
