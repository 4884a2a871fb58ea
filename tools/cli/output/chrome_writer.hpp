#pragma once

#include <string>
#include <tracelet/analysis/read/chrome_header.hpp>
#include <tracelet/analysis/read/thread_time.hpp>
#include <tracelet/format/json/writer.hpp>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

/// `json_writer`, with what other tools' traces have beside ours put back in its place.
class chrome_writer final : public event_sink {
 public:
  chrome_writer(byte_sink& out, scratch& memory) noexcept : out_(out), writer_(out_, memory) {}

  void start(trace_info const& info) override { writer_.start(info); }

  void write(event const& e) override {
    bool const may_have_times =
        !e.announced && (e.kind == event_kind::span || e.kind == event_kind::instant);
    if (!may_have_times ||
        (e.find(thread_start_key) == nullptr && e.find(thread_length_key) == nullptr))
      return writer_.write(e);
    std::string members = lift(e.args, [](std::string_view key) {
      return key == thread_start_key || key == thread_length_key;
    });
    if (e.kind == event_kind::instant)
      members +=
          join({R"(,"s":")", std::string_view("tpgt").substr(static_cast<std::size_t>(e.scope), 1),
                "\""});
    event rest = e;
    rest.args = rest_;
    writer_.write_with(rest, members);
  }

  void finish(trace_info const& info) override {
    out_.last_members = lift(info.details, chrome_header::is_kept_whole);
    trace_info rest = info;
    rest.details = rest_;
    writer_.finish(rest);
  }

 private:
  struct extending_sink final : byte_sink {
    explicit extending_sink(byte_sink& to) noexcept : next(&to) {}

    bool write(std::string_view bytes) override {
      // Only the file's end has a line feed last.
      if (!bytes.ends_with("}\n")) return next->write(bytes);
      return next->write(join({without_suffix(bytes, "}\n"), last_members, "}\n"}));
    }

    byte_sink* next;
    std::string last_members;
  };

  /// Returns the chosen fields as members, and leaves the others in `rest_`.
  std::string lift(field_list fields, std::predicate<std::string_view> auto is_chosen) {
    constexpr std::string_view prefix = "tracelet.";
    std::string members;
    rest_.clear();
    for (std::size_t at = 0; at < fields.size(); at = skip_value(fields, at)) {
      field_list const value = whole_value(fields, fields[at]);
      if (!is_chosen(value[0].key)) {
        rest_.insert(rest_.end(), value.begin(), value.end());
        continue;
      }
      std::vector<field> renamed(value.begin(), value.end());
      if (renamed[0].key.starts_with(prefix)) renamed[0].key.remove_prefix(prefix.size());
      members += join({",", json_members(renamed)});
    }
    return members;
  }

  extending_sink out_;
  json_writer writer_;
  std::vector<field> rest_;
};

}  // namespace tracelet::cli
