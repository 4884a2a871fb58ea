#pragma once

#include <string>
#include <tracelet/event/event.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A copy of fields that outlives the call in which they were seen.
class stored_fields {
 public:
  void append(field_list fields) {
    for (field const& f : fields) {
      entries_.push_back({f.kind, f.bits, f.key.size(), f.text.size()});
      text_.append(f.key).append(f.text);
    }
  }

  void clear() noexcept {
    entries_.clear();
    text_.clear();
  }

  std::size_t size() const noexcept { return entries_.size(); }

  /// Valid until this object is changed or moved.
  field_list view() {
    view_.clear();
    char const* text = text_.data();
    for (entry const& e : entries_) {
      view_.push_back({e.kind, {text, e.key_size}, e.bits, {text + e.key_size, e.text_size}});
      text += e.key_size + e.text_size;
    }
    return view_;
  }

 private:
  struct entry {
    field_kind kind;
    std::uint64_t bits;
    std::size_t key_size, text_size;
  };
  std::vector<entry> entries_;
  std::string text_;
  std::vector<field> view_;
};

/// A copy of an event that outlives the call in which it was seen.
class stored_event {
 public:
  explicit stored_event(event const& e) : event_(e), name_(e.name), category_(e.category) {
    args_.append(e.args);
  }

  void add_args(field_list more) { args_.append(more); }
  std::int64_t time_ns() const noexcept { return event_.time_ns; }
  std::string_view name() const noexcept { return name_; }

  /// Valid until this object is changed or moved.
  event view() {
    event e = event_;
    e.name = name_;
    e.category = category_;
    e.args = args_.view();
    return e;
  }

 private:
  event event_;
  std::string name_, category_;
  stored_fields args_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
