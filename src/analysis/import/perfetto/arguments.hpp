#pragma once

#include "analysis/base/limits.hpp"
#include "analysis/base/numbers.hpp"
#include "analysis/import/formats.hpp"
#include "analysis/import/perfetto/sequence.hpp"

namespace tracelet::analysis {

/// Makes fields of a DebugAnnotation, which has three ways to nest: itself, a NestedValue, and
/// JSON.
class annotation_reader {
 public:
  /// `parsed` keeps the texts that came from JSON.
  annotation_reader(sequence_state const& state, std::vector<field>& out,
                    std::vector<stored_event>& parsed) noexcept
      : state_(&state), out_(&out), parsed_(&parsed) {}

  void read(message in, std::size_t depth = 0) {
    namespace id = proto::annotation;
    std::size_t const at = open(depth);
    std::string_view key;
    field value;
    while (in.next()) {
      switch (in.id()) {
        case id::name: key = in.bytes(); break;
        case id::name_iid:
          key = state_->text(proto::interned::annotation_names, in.number());
          break;
        case id::boolean: value = {field_kind::boolean, {}, in.number() != 0 ? 1U : 0U}; break;
        case id::integer: value = integer_field({}, in.integer()); break;
        case id::unsigned_integer: value = {field_kind::unsigned_integer, {}, in.number()}; break;
        case id::pointer: value = {field_kind::pointer, {}, in.number()}; break;
        case id::real: value = real_field({}, in.real()); break;
        case id::text: value = text_field({}, in.bytes()); break;
        case id::text_iid:
          value = text_field({}, state_->text(proto::interned::annotation_texts, in.number()));
          break;
        case id::json: value = replace(at, [&] { read_json(in.bytes(), depth); }); break;
        case id::nested: value = replace(at, [&] { read_nested(in.inner(), depth); }); break;
        case id::member:
        case id::element:
          value = {in.id() == id::member ? field_kind::object : field_kind::array};
          read(in.inner(), depth + 1);
          break;
        default: break;
      }
    }
    close(at, key, value);
  }

 private:
  void read_nested(message in, std::size_t depth) {
    namespace id = proto::nested_value;
    std::size_t const at = open(depth);
    std::vector<std::string_view> keys;
    std::vector<std::size_t> members;
    field value;
    while (in.next()) {
      switch (in.id()) {
        case id::type:
          if (std::uint64_t const type = in.number(); type != 0)
            value = {type == id::dictionary ? field_kind::object : field_kind::array};
          break;
        case id::key: keys.push_back(in.bytes()); break;
        case id::member:
        case id::element:
          value = {in.id() == id::member ? field_kind::object : field_kind::array};
          members.push_back(out_->size());
          read_nested(in.inner(), depth + 1);
          break;
        case id::integer: value = integer_field({}, in.integer()); break;
        case id::real: value = real_field({}, in.real()); break;
        case id::boolean: value = {field_kind::boolean, {}, in.number() != 0 ? 1U : 0U}; break;
        case id::text: value = text_field({}, in.bytes()); break;
        default: break;
      }
    }
    for (std::size_t i = 0; i < std::min(keys.size(), members.size()); ++i)
      (*out_)[members[i]].key = keys[i];
    close(at, {}, value);
  }

  /// What is no JSON stays its text.
  void read_json(std::string_view json, std::size_t depth) {
    field_list const value =
        parsed_->emplace_back(parse_json_value(json, depth + outer_levels)).args();
    if (value.empty()) return out_->push_back(text_field({}, json));
    append(*out_, value);
  }

  /// Makes what `read_value` adds the value at `at`, open as before `close`. Returns its head.
  field replace(std::size_t at, std::invocable auto read_value) {
    out_->resize(at);
    read_value();
    if (is_group((*out_)[at])) out_->pop_back();
    return (*out_)[at];
  }

  std::size_t open(std::size_t depth) {
    if (depth + outer_levels > limits::json_depth || out_->size() + 32 > limits::event_values)
      throw protozero::invalid_length_exception();
    out_->emplace_back();
    return out_->size() - 1;
  }

  void close(std::size_t at, std::string_view key, field value) {
    if (!is_group(value)) out_->resize(at + 1);
    for (std::size_t inner = at + 1; value.kind == field_kind::array && inner < out_->size();
         inner = skip_value(*out_, inner))
      (*out_)[inner].key = {};
    if (is_group(value)) out_->push_back({field_kind::close});
    value.key = key;
    (*out_)[at] = value;
  }

  static constexpr std::size_t outer_levels = 5;  // around an argument, were it written as JSON

  sequence_state const* state_;
  std::vector<field>* out_;
  std::vector<stored_event>* parsed_;
};

}  // namespace tracelet::analysis
