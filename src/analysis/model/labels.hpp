#pragma once

#include "analysis/base/key_set.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/dialects/dialect.hpp"
#include "analysis/model/thread_names.hpp"

namespace tracelet::analysis {

/// Numbers all that spans have in common: a name, a category and a site on a thread, with the
/// arguments that tell kinds of spans apart. The dialects give each label its role, once.
class span_labels {
 public:
  /// Without `with_value`, only whether a span has the argument tells labels apart.
  void keep(std::string_view key, bool with_value) {
    (with_value ? use_of(key).any_value : use_of(key).presence) = true;
  }

  /// An id has as many values as there are spans, so the others must not get labels of their own.
  void keep_value(std::string_view key, std::string value) {
    use_of(key).values.push_back(std::move(value));
  }

  std::vector<std::string> const& keys() const noexcept { return keys_.all(); }

  std::uint32_t number(event const& e) {
    kept_.clear();
    for_each_value(e.args, [&](field_list value) {
      if (auto const key = keys_.find(value[0].key)) add_argument(*key, value);
    });
    event const last = contexts_.size() != 0 ? contexts_[context_].view() : event{};
    if (e.kind != last.kind || thread_key(e) != thread_key(last) || e.site != last.site ||
        kept_ != last_kept_ || !is_same_short(e.category, last.category)) {
      context_ = contexts_.number([&] { return make_context(e); }, e.category, kept_, thread_key(e),
                                  e.site, e.kind == event_kind::span);
      last_kept_ = kept_;
    }
    std::uint32_t const label = names_.number(e.name, context_);
    if (label == labels_.size()) labels_.push_back({thread_key(e), context_});
    return label;
  }

  /// A process may be named anywhere in the file. With `is_one_place`, all count as a thread's
  /// work.
  void finish(thread_names const& threads, bool is_one_place) {
    threads_ = &threads;
    for (std::uint32_t label = 0; label < size() && !is_one_place; ++label) {
      span_meaning const found = meaning(label);
      labels_[label].role = found.role;
      labels_[label].place = found.place;
      labels_[label].is_unfinished = found.is_unfinished;
      labels_[label].is_clamped = found.is_clamped;
    }
  }

  struct entry {
    std::uint64_t thread;
    std::uint32_t context;
    span_role role = span_role::work;
    span_place place = span_place::thread;
    bool is_unfinished = false, is_clamped = false;
  };

  std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(labels_.size()); }
  entry const& operator[](std::uint32_t label) const noexcept { return labels_[label]; }
  std::string_view name(std::uint32_t label) const { return names_[label]; }

  /// A span without times. Its arguments are those that were kept, as text.
  event example(std::uint32_t label) const {
    event e = contexts_[labels_[label].context].view();
    e.name = name(label);
    return e;
  }

  /// All that the dialects say. It is worked out anew, so ask once for each label.
  span_meaning meaning(std::uint32_t label) const {
    event const e = example(label);
    return meaning_of({e, threads_->process_name(e.pid), threads_->thread_name(thread_key(e))});
  }

 private:
  struct key_use {
    bool presence = false, any_value = false;
    std::vector<std::string> values;
  };

  key_use& use_of(std::string_view key) {
    std::size_t const number = keys_.add(key);
    uses_.resize(keys_.all().size());
    return uses_[number];
  }

  void add_argument(std::size_t key, field_list value) {
    field const& head = value[0];
    key_use const& use = uses_[key];
    if (is_flow(head) || head.kind == field_kind::null) return;
    if (use.any_value && head.kind == field_kind::text) return add_text(key, head.text);
    if (use.any_value || !use.values.empty()) {
      std::string const text = value_text(value, head);
      if (use.any_value || std::ranges::count(use.values, text) != 0) return add_text(key, text);
    }
    if (use.presence && (head.kind != field_kind::boolean || head.bits != 0)) add_text(key, {});
  }

  /// As the key's number, the size of the text, and that.
  void add_text(std::size_t key, std::string_view text) {
    char sizes[8];
    put_little_endian(put_little_endian(sizes, key, 4), text.size(), 4);
    kept_.append(sizes, sizeof sizes).append(text);
  }

  stored_event make_context(event const& e) const {
    std::vector<field> args;
    for (std::string_view rest = kept_; !rest.empty();) {
      std::string_view const text = rest.substr(8, get_little_endian(&rest[4], 4));
      args.push_back(text_field(keys()[get_little_endian(rest.data(), 4)], text));
      rest.remove_prefix(8 + text.size());
    }
    return stored_event(event{.kind = e.kind,
                              .pid = e.pid,
                              .tid = e.tid,
                              .site = e.site,
                              .category = e.category,
                              .args = args});
  }

  key_set keys_;
  std::vector<key_use> uses_;
  string_pool names_;  // in the scope of their context
  keyed_list<stored_event> contexts_;
  std::vector<entry> labels_;
  std::uint32_t context_ = 0;  // that of the last span
  std::string kept_, last_kept_;
  thread_names const* threads_ = nullptr;
};

}  // namespace tracelet::analysis
