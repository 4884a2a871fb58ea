#pragma once

#include <tracelet/base/setting_text.hpp>
#include <tracelet/io/say.hpp>
#include <tracelet/runtime/files/open_outputs.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// When a stream starts a new file, and how many it keeps. A limit of 0 is none.
struct rotation_rule {
  std::int64_t size = 0, every_ns = 0, keep = 0;

  constexpr bool is_set() const noexcept { return size != 0 || every_ns != 0; }

  TRACELET_DETAIL_COLD static rotation_rule from_environment() noexcept {
    std::string_view const text = trim(platform::setting("TRACELET_ROTATE"));
    rotation_rule rule;
    if (text.empty() || rule.parse(text)) return rule;
    say({"TRACELET_ROTATE=", text,
         TRACELET_DETAIL_TEXT(" is ignored: write size=100M or every=60s, or both, and perhaps "
                              "keep=10, separated by commas")});
    return {};
  }

 private:
  bool parse(std::string_view text) noexcept {
    std::string_view given[3];
    return split_setting(text, {"size", "every", "keep"}, given) &&
           (given[0].empty() || (parse_size(given[0], size) && size != 0)) &&
           (given[1].empty() || (parse_period(given[1], every_ns) && every_ns != 0)) &&
           (given[2].empty() || (parse_count(given[2], keep) && keep != 0)) && is_set();
  }
};

/// The finished files of a rotation, oldest first. None is removed before `on_file` has had it.
class rotated_files {
 public:
  explicit rotated_files(std::int64_t keep) noexcept : keep_(keep) {}

  /// The files of one part.
  TRACELET_DETAIL_COLD void add(path_list& paths) {
    ++parts_;
    for (std::string_view path; !(path = paths.next()).empty();) {
      text_buffer name{path};
      std::uint64_t const stamp = platform::stamp_of(name.c_str());
      *end_ = new node{std::move(name), stamp, parts_};
      if (unannounced_ == nullptr) unannounced_ = *end_;
      end_ = &(*end_)->next;
    }
  }

  /// Makes room for one more part, now or at `release`.
  TRACELET_DETAIL_COLD void remove_oldest() {
    first_kept_ = parts_ + 2 - keep_;
    sweep();
  }

  /// Those that are new since the last call.
  TRACELET_DETAIL_COLD void announce(path_list& into) {
    for (; unannounced_ != nullptr; unannounced_ = unannounced_->next) {
      into.add(unannounced_->path);
      unannounced_->held_by = &into;
    }
  }

  /// `on_file` has had the files that went into this list.
  TRACELET_DETAIL_COLD void release(path_list const& announced) {
    for (node* file = oldest_; file != unannounced_; file = file->next) {
      if (file->held_by == &announced) file->held_by = nullptr;
    }
    sweep();
  }

 private:
  struct node {
    text_buffer path;
    std::uint64_t stamp;
    std::int64_t part;
    path_list const* held_by = nullptr;  // several threads may be announcing
    node* next = nullptr;
  };

  void sweep() {
    while (oldest_ != unannounced_ && oldest_->held_by == nullptr) {
      if (keep_ != 0 && oldest_->part >= first_kept_) return;
      if (keep_ != 0 && is_unchanged(*oldest_)) platform::remove_file(oldest_->path.c_str());
      delete std::exchange(oldest_, oldest_->next);
      if (oldest_ == nullptr) end_ = &oldest_;
    }
  }

  /// A file that anyone has changed or replaced is theirs.
  static bool is_unchanged(node const& file) {
    return file.stamp != 0 && platform::stamp_of(file.path.c_str()) == file.stamp;
  }

  std::int64_t keep_, parts_ = 0, first_kept_ = 0;
  node* oldest_ = nullptr;
  node* unannounced_ = nullptr;
  node** end_ = &oldest_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
