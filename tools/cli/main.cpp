// The only file that compiles CLI11.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <memory>
#include <new>
#include <stdexcept>

#include "common/console.hpp"
#include "common/subcommand.hpp"

namespace tracelet::cli {

// Each is defined in the folder of its name.
std::unique_ptr<subcommand> make_summary();
std::unique_ptr<subcommand> make_ops();
std::unique_ptr<subcommand> make_gpu();
std::unique_ptr<subcommand> make_convert();
std::unique_ptr<subcommand> make_diff();
std::unique_ptr<subcommand> make_merge();
std::unique_ptr<subcommand> make_tensors();
std::unique_ptr<subcommand> make_report();
std::unique_ptr<subcommand> make_top();
std::unique_ptr<subcommand> make_slowest();
std::unique_ptr<subcommand> make_record();
std::unique_ptr<subcommand> make_compare();

namespace {

class cli11_options final : public option_list {
 public:
  /// `words` are the arguments of the command, which lose those that `rest` takes.
  cli11_options(CLI::App& app, std::span<char*>& words) noexcept : app_(&app), words_(&words) {}

  void flag(std::string const& names, std::string const& text, bool& set) override {
    app_->add_flag_callback(
        names, [&set] { set = true; }, text);
  }

  void value(help const& option, parser parse) override {
    add(option, [names = option.names, parse](CLI::results_t const& given) {
      try {
        parse(given.back());
      } catch (std::invalid_argument const& error) {
        throw CLI::ValidationError(names, error.what());
      }
      return true;
    })->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  }

  void values(help const& option, std::vector<std::string>& all) override {
    CLI::Option* const added = add(option, [&all](CLI::results_t const& given) {
      all = given;
      return true;
    });
    added->expected(1, added->get_positional() ? -1 : 1)->allow_extra_args(added->get_positional());
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  // CLI11 would take a word such as "[a,b]" for a list.
  void rest(help const& option, std::vector<std::string>& all) override {
    add(option,
        [](CLI::results_t const& /*given*/) -> bool {
          throw CLI::ValidationError("put -- before the program");
        })
        ->expected(1, -1)
        ->allow_extra_args();
    if (words_->size() < 2 || app_->get_name() != (*words_)[1]) return;
    auto const mark = std::find(words_->begin(), words_->end(), std::string_view("--"));
    if (mark != words_->end()) all.assign(mark + 1, words_->end());
    *words_ = {words_->begin(), mark};
  }

  void is_followed(std::string const& name, bool& set) override {
    app_->final_callback([app = app_, name, &set] {
      auto const is_pair = [&](CLI::Option const* first, CLI::Option const* second) {
        return first->check_name(name) && second->get_positional();
      };
      auto const& order = app->parse_order();
      set = std::adjacent_find(order.begin(), order.end(), is_pair) != order.end();
    });
  }

 private:
  CLI::Option* add(help const& option, CLI::callback_t callback) {
    return app_->add_option(option.names, std::move(callback), option.text)
        ->type_name(option.value_name)
        ->required(option.required);
  }

  CLI::App* app_;
  std::span<char*>* words_;
};

exit_status parse_and_run(int argc, char** argv,
                          std::span<std::unique_ptr<subcommand> const> subcommands) {
  CLI::App app("Reads traces, and says where the time went and what has changed.", "tracelet");
  app.set_version_flag("--version", "tracelet " TRACELET_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  std::span<char*> words(argv, static_cast<std::size_t>(argc));
  std::string examples = "Examples:\n";
  for (auto const& command : subcommands) {
    subcommand::help const help = command->describe();
    CLI::App* const added = app.add_subcommand(help.name, help.purpose);
    added->footer("Examples:\n" + help.examples);
    examples += help.examples.substr(0, help.examples.find('\n')) + "\n";
    cli11_options options(*added, words);
    command->declare(options);
  }
  app.footer(examples +
             "\nA FILE may be gzip, or - for standard input. Each subcommand has its own --help.\n"
             "Exit status: 0 done, 1 a regression or difference found, 2 an error.");
  try {
    app.parse(static_cast<int>(words.size()), argv);
  } catch (CLI::CallForVersion const& version) {
    standard_output().write(std::string(version.what()) + "\n");
    return done;
  } catch (CLI::Success const&) {
    standard_output().write(app.help());
    return done;
  } catch (CLI::ParseError const& error) {
    if (app.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      throw std::invalid_argument(std::string(argv[1]) + " is not a subcommand (see --help)");
    }
    throw std::invalid_argument(std::string(error.what()) + " (see --help)");
  }
  for (auto const& command : subcommands) {
    if (app.got_subcommand(command->describe().name)) return command->run();
  }
  std::fputs(app.help().c_str(), stderr);
  return failed;
}

}  // namespace
}  // namespace tracelet::cli

int main(int argc, char** argv) {
  using namespace tracelet::cli;
  try {
    std::unique_ptr<subcommand> const subcommands[] = {
        make_summary(), make_ops(),     make_gpu(),    make_convert(), make_diff(),
        make_merge(),   make_tensors(), make_report(), make_top(),     make_slowest(),
#ifdef __linux__
        make_record(),  make_compare(),
#endif
    };
    exit_status const result = parse_and_run(argc, argv, subcommands);
    finish_standard_output();
    return result;
  } catch (std::bad_alloc const&) {
    print_note("out of memory");
  } catch (std::exception const& error) {
    print_note(error.what());
  }
  return failed;
}
